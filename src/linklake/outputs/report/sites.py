"""The sites that a report is about: all of the crawl's, or the one that --site names."""

import difflib
import re
from dataclasses import dataclass, replace

from linklake.analysis.site_results import in_words
from linklake.analysis.summary import Summary, count_statuses
from linklake.errors import UsageError
from linklake.inputs.lists import as_url, without_login
from linklake.lake.catalog import Catalog, literal, statement
from linklake.urls.normalize import host_of, origin_of, target_of, without_www

PORT = re.compile(r":\d+$")
USUAL_PORT = re.compile(r":(80|443)$")


@dataclass(frozen=True)
class Sites:
    """`names` are as the macro _site_name gives them. Without any, all sites are meant."""

    names: tuple[str, ...] = ()

    def has(self, column: str) -> str:
        """An SQL condition on a column of URLs."""
        return f"_site_name({column}) in ({', '.join(map(literal, self.names))})" if self.names else "true"

    def __format__(self, column: str) -> str:
        """So that an SQL file can say {on_site:url}."""
        return self.has(column)


ALL_SITES = Sites()


def site_name(text: str) -> str:
    """Of a host, as a user types it."""
    if not (url := as_url(text.strip())):
        raise UsageError(f"--site {without_login(text)!r} is no host. Write it as example.com.")
    host, port = host_of(url), PORT.search(origin_of(url))
    name = without_www((f"[{host.strip('[]')}]" if ":" in host else host).rstrip(".")) + (port[0] if port else "")
    if target_of(url) != "/":
        raise UsageError(f"--site takes a whole site, not a path. Write --site {name}.")
    return name


def find_sites(catalog: Catalog, name: str) -> Sites:
    """A name without a port also finds its host's other ports, unless the crawl has the usual one."""
    known = [site for (site,) in catalog.execute(statement("outputs/report/site_names")).fetchall()]
    for found in (
        [site for site in known if site == name],
        [site for site in known if site == USUAL_PORT.sub("", name)],
        [site for site in known if PORT.sub("", site) == name],
    ):
        if found:
            return Sites(tuple(found))
    others = list(dict.fromkeys([*difflib.get_close_matches(name, known), *known]))
    way_out = f"It has {in_words(others)}." if others else "It has no site at all."
    raise UsageError(f"The crawl has no site {name}. {way_out} For another crawl, pass --crawl.")


def of_sites(catalog: Catalog, summary: Summary, sites: Sites) -> Summary:
    """The summary, with what it says of pages that are missing cut down to these sites."""
    if not sites.names:
        return summary
    mine = f"where crawl_id = {summary.crawl_id} and {sites.has('url')}"
    states = f"select coalesce(reason, state), count(*) from all_urls {mine} and state <> 'fetched' group by 1"
    skipped = dict(catalog.execute(states).fetchall())
    hosts = {PORT.sub("", name).strip("[]") for name in sites.names}
    is_cut = skipped.keys() & {"max_depth", "max_pages", "max_pages_per_host"} or summary.state != "finished"
    return replace(
        summary,
        stop_reason=summary.stop_reason if is_cut else "exhausted",
        pending=skipped.pop("pending", 0),
        skipped=skipped,
        flaws=count_statuses(catalog, mine)[1],
        given_up=tuple(host for host in summary.given_up if without_www(host).strip("[]") in hosts),
        unseen=tuple(each for each in summary.unseen if without_www(each.site.partition("://")[2]) in sites.names),
    )
