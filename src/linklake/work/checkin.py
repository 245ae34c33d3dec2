"""Checks a monitor turn's sites out, and in again with what their crawl found."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from linklake.frontier.roster import Roster, Site
from linklake.frontier.turns import Turn
from linklake.lake.crawls import now
from linklake.lake.schema import FULL_CRAWLS
from linklake.lake.snapshots import amend, rows_of
from linklake.web.urls import host_of, origin_of
from linklake.work.run import Run


@contextmanager
def checked_out(roster: Roster, turn: Turn) -> Iterator[None]:
    """However the block ends, the sites are released. After a kill, the next run does that."""
    for site in turn.sites:
        site.crawl_active = True
    roster.save()
    try:
        yield
    finally:
        for site in turn.sites:
            if site.crawl_active and turn.kind != "visit":
                site.visited_at = now()
            site.crawl_active = False
        with suppress(OSError):  # the disk may be full
            roster.save()


def check_in(run: Run, roster: Roster, turn: Turn) -> None:
    """Schedule the sites that have no pending URL, though others in their crawl may."""
    catalog, settings = run.frontier.catalog, roster.settings
    pending = "select distinct unnest([site_of(url), if(listing, site_of(parent_url), null)]) from frontier"
    found = catalog.execute(f"{pending} where state = 'pending'").fetchall()
    busy = {host_of(f"{origin}/") for (origin,) in found if origin}
    busy |= {host_of(f"{home}/") for feed, home in turn.owners.items() if host_of(feed) in busy}
    starts = {row["url"]: row for row in catalog.rows(_STARTS.format(crawl_id=run.crawl_id))}
    for site in turn.sites:
        if turn.kind != "feed":
            _note_start(site, roster.seeds(site)[0], starts)
        if site.hosts & busy:
            continue
        site.crawl_active, moment = False, now()
        next_feed_crawl = moment + timedelta(seconds=settings.feed_interval)
        if turn.kind == "feed":
            site.next_feed_crawl = next_feed_crawl
            continue
        site.visited_at = moment
        if site.error:
            site.crawl_enabled, site.next_full_crawl, site.next_feed_crawl = False, None, None
        elif turn.kind == "full":
            site.next_full_crawl = moment + timedelta(seconds=settings.full_interval)
            site.next_feed_crawl = site.next_feed_crawl or next_feed_crawl
        elif site.redirects_to:
            roster[site.redirects_to].visited_at = moment
    if turn.kind == "full":
        _record_finished(run, busy, {home for site in turn.sites if site.error for home in site.homes})
    roster.save()


_STARTS = """
    select url, redirect_url,
        case
            when state = 'skipped' then reason || ': ' || detail
            when status >= 400 then 'status ' || status
            when status is null or status >= 300 then error
        end as error
    from frontier
    left join (select url, status, error, redirect_url from all_pages where crawl_id = {crawl_id}) using (url)
    where depth = 0 and not listing
"""


def _note_start(site: Site, url: str, starts: dict[str, dict[str, Any]]) -> None:
    """Follow the start page's redirects to their end."""
    passed = set()
    while url not in passed and (target := starts.get(url, {}).get("redirect_url")):
        passed.add(url)
        url = target
    site.error = "the start page redirects in a loop" if url in passed else starts.get(url, {}).get("error")
    site.redirects_to = origin_of(url) if origin_of(url) != site.site else None


def _record_finished(run: Run, busy: set[str], failed: set[str]) -> None:
    catalog, scope = run.frontier.catalog, run.frontier.rules.scope
    fetched = "select arg_min(url, depth) from frontier where state = 'fetched' and not listing group by site_of(url)"
    rows = [
        {"crawl_id": run.crawl_id, "site": origin_of(url), "finished_at": now()}
        for (url,) in catalog.execute(fetched).fetchall()
        if scope.covers(url, host_of(url)) and host_of(url) not in busy and origin_of(url) not in failed
    ]
    first = {"finished_at": "coalesce(old.finished_at, new.finished_at)"}
    amend(catalog, FULL_CRAWLS, ["crawl_id", "site"], rows_of(FULL_CRAWLS, FULL_CRAWLS.names, rows), first)
