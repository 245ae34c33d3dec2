"""The seeds' sites that a crawl could not see, which are said before anything else."""

from collections.abc import Sequence
from typing import NamedTuple

from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog

SHOWN = 5
WORDS = {"turned_away": "turned the crawler away", "down": "is down"}


class SiteResult(NamedTuple):
    site: str
    result: str
    why: str | None

    def __str__(self) -> str:
        return f"{self.site} {WORDS[self.result]} ({self.why})"


def unseen_sites(catalog: Catalog, crawl_id: int | None = None) -> tuple[SiteResult, ...]:
    """By default, those of the view `site_results`."""
    results = f"(from _site_results([{crawl_id}]) where is_seed)" if crawl_id else "site_results"
    query = f"select site, result, why from {results} where result in {tuple(WORDS)} order by site"
    return tuple(SiteResult(*row) for row in catalog.retrying(lambda: catalog.execute(query).fetchall()))


def in_words(sites: Sequence[object]) -> str:
    more = f"; and {len(sites) - SHOWN:,} more sites" if len(sites) > SHOWN else ""
    return "; ".join(map(str, sites[:SHOWN])) + more


def require_seen(unseen: Sequence[object], fail_on: str | None) -> None:
    if unseen and fail_on:
        raise CrawlError(f"--fail-on cannot pass, since a site could not be seen: {in_words(unseen)}.")
