"""Where a crawl stands, in numbers and in words."""

import json
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from linklake.analysis.census import CensusCounts, count_census
from linklake.analysis.extracted import Extracted, count_extracted
from linklake.analysis.hints import hints
from linklake.analysis.next_command import next_command
from linklake.analysis.site_results import SiteResult, in_words, unseen_sites
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog
from linklake.lake.lock import is_busy
from linklake.location import Location
from linklake.urls.normalize import host_of

REASONS = {
    "scope": "outside the scope; widen it with --scope",
    "max_depth": "deeper than the limit; raise it, or pass --max-depth none",
    "max_pages": "over the page budget",
    "max_pages_per_host": "over their host's budget",
    "excluded": "ruled out by --exclude or --include",
    "blocked": "on the block list",
    "nofollow": "linked only with nofollow; see --follow-nofollow",
    "robots": "disallowed by robots.txt",
    "robots_unreachable": "on a site whose robots.txt could not be read",
    "crawl_delay": "on a host whose Crawl-delay is above --max-crawl-delay",
    "trap": "too long, or made up by the site without end; see --no-traps",
    "too_many_redirects": "at the end of too many redirects",
    "private_address": "on a private address; see --allow-private",
    "host_down": "on a host that stopped answering, or turned the crawler away",
    "max_requests": "on a host that has had all the requests that a census makes",
}
PAUSES: dict[str | None, str] = {
    "max_time": "was paused by --max-time",
    "network": "was paused, since the network is down",
}
# What can be wrong with a page that came with a good status, by the start of its error. Any other error is a cut.
FLAWS = {
    "too complex": "not parsed",
    "internal error": "not parsed",
    "render": "not rendered",
    "broken sitemap": "malformed",
    "broken feed": "malformed",
    "no listing": "ok",  # many sites answer a guessed /sitemap.xml with a page
}
CAUSES = {
    "too large": "too large (see --max-size)",
    "timeout": "timeout (see --timeout)",
    "internal error": "internal error (a bug in linklake: please report it, with pages.error)",
}
SHOWN_HOSTS = MANY_REDIRECTS = 5


@dataclass(frozen=True)
class Summary:
    """The outcome of a crawl. `statuses` counts its pages, and `skipped` the URLs left out, by reason."""

    lake: Location
    crawl_id: int
    state: str
    stop_reason: str | None
    pages: int
    links: int
    hosts: int
    depth: int
    pending: int
    statuses: dict[str, int]
    skipped: dict[str, int]
    failure: str | None  # what happened to the first seed, if nothing could be fetched
    ahead: int = 0  # pages that are stored, but whose level has not settled
    unused: int = 0  # pages that were fetched ahead, and fell outside a budget
    given_up: tuple[str, ...] = ()  # the hosts of the unseen sites, and the others that stopped answering
    warnings: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()  # each names a flag that would have done better
    flaws: dict[str, int] = field(default_factory=dict)  # pages with a good status that were not read whole, by cause
    reused: int = 0  # pages that were taken from the lake
    extracted: Extracted = field(default_factory=Extracted)
    next_command: str | None = None
    unseen: tuple[SiteResult, ...] = ()  # the seeds' sites that turned the crawler away, or were down
    census: CensusCounts | None = None  # under --census
    only_census: bool = False  # so that dead sites and unfollowed links are nothing to remark on

    @property
    def unreached(self) -> int:
        return self.skipped.get("host_down", 0) + self.skipped.get("robots_unreachable", 0)

    @property
    def flaws_in_words(self) -> str:
        causes = ", ".join(f"{number:,} {CAUSES.get(cause, cause)}" for cause, number in self.flaws.items())
        return causes and f"{count(sum(self.flaws.values()), 'page')} could not be read in full: {causes}."

    def lines(self) -> list[str]:
        if self.census and self.only_census:
            query = "select state, count(*) from census group by all order by 2 desc"
            state = "finished" if self.state == "finished" and not self.skipped.get("max_pages") else None
            return [
                f"Crawl {self.crawl_id} {state or self._state_in_words()}.",
                *self.census.lines(),
                *self.extracted.lines(),
                self._try(query),
            ]
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.statuses.items())
        lines = [
            f"{self._hosts_given_up()}Crawl {self.crawl_id} {self._state_in_words()}.",
            *([f"Not seen: {in_words(self.unseen)}."] if self.unseen else []),
            f"Fetched {count(self.pages, 'page')} on {count(self.hosts, 'host')} to depth {self.depth}, "
            f"with {count(self.links, 'link')}" + (f": {statuses}." if statuses else "."),
        ]
        lines += [f"Reused {self.reused:,} of them from the lake, with no request."] if self.reused else []
        lines += [self.flaws_in_words] if self.flaws else []
        lines += [f"Warning: {warning}" for warning in self.warnings]
        lines += self.hints
        lines += self.extracted.lines()
        lines += self.census.lines() if self.census else []
        if self.pending and self.state != "abandoned":
            lines.append(f"Pending: {count(self.pending, 'URL')}.")
        if self.ahead:
            lines.append(f"Fetched ahead of their level: {count(self.ahead, 'page')}.")
        if self.unused:
            lines.append(f"Fetched ahead, but outside the budget and not kept: {count(self.unused, 'page')}.")
        if self.skipped:
            lines.append(f"Skipped {count(sum(self.skipped.values()), 'URL')}:")
            lines += [f"  {number:>7,} {reason}: {REASONS[reason]}" for reason, number in self.skipped.items()]
        lines += [self.next_command] if self.next_command else []
        if self.pages and self.state != "failed":
            lines.append(self._try("select status, depth, count(*) from pages group by all order by all"))
        return lines

    def _try(self, query: str) -> str:
        return f'Try: linklake sql "{query}" --lake {shlex.quote(str(self.lake))}'

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def _hosts_given_up(self) -> str:
        if not self.given_up or self.state == "failed":
            return ""
        names = ", ".join(self.given_up[:SHOWN_HOSTS]) + (", ..." if len(self.given_up) > SHOWN_HOSTS else "")
        return f"Gave up on {count(len(self.given_up), 'host')} ({names}), so pages are missing. "

    def _state_in_words(self) -> str:
        if self.state == "failed":
            return f"failed, since no page could be fetched ({self.failure})"
        if self.state in ("paused", "interrupted"):
            cause = PAUSES.get(self.stop_reason, "was interrupted")
            return f"{cause}. Run the same command to resume it"
        if self.state == "finished" and (left_out := self.skipped.get("max_depth")):
            return f"finished, cut short by the depth limit with {count(left_out, 'URL')} beyond it"
        if self.state == "finished" and self.stop_reason != "exhausted":
            return "finished, cut short by the page budget"
        return {"running": "is running", "abandoned": "was abandoned"}.get(self.state, self.state)


def summarize(catalog: Catalog, crawl_id: int) -> Summary:
    mine = f"where crawl_id = {crawl_id}"
    (crawl,) = catalog.rows(f"select state, stop_reason, settings from crawls {mine}")
    stored = json.loads(crawl.pop("settings"))
    extractors = [Path(written).name for written in stored.get("extractor", ())]
    (totals,) = catalog.rows(f"""
        select count(*) as pages, count(distinct host) as hosts, coalesce(max(depth), 0) as depth,
            count(*) filter (reused) as reused,
            (select count(*) from all_links {mine}) as links,
            (select count(*) from _unsettled {mine}) as ahead,
            (
                select count(distinct url) from (from _requests {mine})
                anti join (select url from all_pages {mine}) using (url)
                anti join (select url from all_urls {mine} and reason = 'host_down') using (url)
                where purpose = 'page'
            ) as unused
        from all_pages {mine}
    """)
    statuses, flaws = count_statuses(catalog, mine)
    states = f"select coalesce(reason, state), count(*) from all_urls {mine} and state <> 'fetched'"
    skipped = dict(catalog.execute(f"{states} group by 1 order by 2 desc, 1").fetchall())
    only_census = bool(stored.get("only_census"))
    unseen = () if only_census else unseen_sites(catalog, crawl_id)
    has_given_up = skipped.keys() & {"host_down", "robots_unreachable"} and not only_census
    given_up = _given_up(catalog, mine) if has_given_up else ()
    return Summary(
        catalog.lake.path,
        crawl_id,
        **crawl,
        **totals,
        pending=skipped.pop("pending", 0),
        statuses=statuses,
        flaws=flaws,
        extracted=count_extracted(
            catalog, [crawl_id], stored.get("select", ()), extractors, bool(stored.get("content"))
        ),
        next_command=None if only_census else next_command(catalog, crawl_id, skipped),
        skipped=skipped,
        warnings=_seed_warnings(catalog, mine)
        + (_redirect_warnings(catalog, mine) if "redirected" in statuses else ()),
        hints=() if only_census else hints(catalog, crawl_id),
        given_up=tuple(dict.fromkeys([*(host_of(f"{each.site}/") for each in unseen), *given_up])),
        unseen=unseen,
        census=count_census(catalog, crawl_id) if stored.get("census") else None,
        only_census=only_census,
        failure=_failure(catalog, mine) if crawl["state"] == "failed" else None,
    )


def current_summaries(catalog: Catalog) -> list[Summary]:
    """Of the latest crawl, of those that are unfinished, and of a failed one that came last."""
    found = catalog.execute("""
        select crawl_id from crawls
        where finished_at is null or crawl_id in ((from _latest), (select max(crawl_id) from crawls)) order by 1
    """).fetchall()
    busy = is_busy(catalog.lake)
    summaries = [summarize(catalog, crawl_id) for (crawl_id,) in found]
    return [replace(s, state="interrupted") if s.state == "running" and not busy else s for s in summaries]


def _seed_warnings(catalog: Catalog, mine: str) -> tuple[str, ...]:
    ((bad, crawl_id, has_bare),) = catalog.execute(f"""
        select len(seed_urls) - list_count(seed_urls), crawl_id,
            list_bool_or([not contains(input, '://') for input in seed_inputs])
        from crawls {mine}
    """).fetchall()
    warnings = [f"Skipped {count(bad, 'bad seed')}; see the view seed_results."] if bad else []
    query = f"select distinct url from _starts([{crawl_id}]) where url <> seed and not is_silent order by url"
    if others := [url for (url,) in catalog.execute(query).fetchall()] if has_bare else []:
        warnings.append(
            f"{count(len(others), 'bare seed')} answered only with www or over http, such as {others[0]}. "
            "No --header or login goes there, unless the seed is that URL."
        )
    return tuple(warnings)


def count_statuses(catalog: Catalog, mine: str) -> tuple[dict[str, int], dict[str, int]]:
    """The pages by outcome, and the flawed ones by cause."""
    found = catalog.execute(f"""
        select
            case when status < 300 then 'ok' when status < 400 then 'redirected'
                when status >= 400 then 'with status ' || status // 100 || 'xx' else 'without an answer' end,
            if(status < 300, split_part(error, ':', 1), null) as cause,
            count(*)
        from all_pages {mine} group by 1, 2 order by min(status) // 100, cause is not null, 3 desc, cause
    """)
    statuses: dict[str, int] = {}
    flaws = {}
    for answer, cause, number in found.fetchall():
        outcome = FLAWS.get(cause, "cut") if cause else answer
        statuses[outcome] = statuses.get(outcome, 0) + number
        if outcome != answer:
            flaws[cause] = number
    return statuses, flaws


def _redirect_warnings(catalog: Catalog, mine: str) -> tuple[str, ...]:
    """Where many of a host's URLs redirect to one, a login has often run out."""
    found = catalog.execute(f"""
        select host, target, redirects, total
        from (
            select host, split_part(redirect_url, '?', 1) as target, count(*) as redirects,
                sum(count(*)) over (partition by host)::bigint as total
            from all_pages {mine} group by host, target
        )
        where target is not null and redirects >= {MANY_REDIRECTS} and 3 * redirects >= total
        order by redirects desc, host limit {SHOWN_HOSTS}
    """)
    return tuple(
        f"{redirects:,} of the {total:,} URLs of {host} redirect to {target}. If that is a login page, check --header."
        for host, target, redirects, total in found.fetchall()
    )


def _given_up(catalog: Catalog, mine: str) -> tuple[str, ...]:
    """The host with the most URLs first. A dead link to a host that never answered does not count."""
    found = catalog.execute(f"""
        select host from all_urls {mine} and (
            reason = 'host_down' or (reason = 'robots_unreachable' and depth = 0 and via in ('seed', 'redirect'))
        ) and url not in (select unnest(passed_over) from _starts((select list(crawl_id) from crawls {mine})))
        group by host order by count(*) desc, host
    """)
    return tuple(host for (host,) in found.fetchall())


def _failure(catalog: Catalog, mine: str) -> str:
    found = catalog.execute(f"""
        select url || ': ' || coalesce(error, 'status ' || status, reason || ', ' || detail, 'not tried')
        from all_urls left join (select crawl_id, url, status, error from all_pages) using (crawl_id, url)
        {mine} order by url limit 1
    """).fetchall()
    return str(found[0][0]) if found else "it was stopped at once"
