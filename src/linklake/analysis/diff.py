"""What changed between two crawls, in order of urgency and in words."""

from collections.abc import Mapping

from linklake.analysis.url_map import as_sql
from linklake.analysis.wording import count
from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog

URGENCY = "list_position(['broken', 'fixed', 'removed', 'added', 'changed', 'not_revisited'], change), url"
SHOWN = 200
NO_EARLIER_CRAWL = "There is no earlier crawl to compare with."


def changes_of(catalog: Catalog, crawls: tuple[int, ...], url_map: Mapping[str, str]) -> str:
    """SQL for the changes between two crawls, or else between those that the view `changes` would take."""
    if not url_map:
        return f"changes_between{crawls}" if crawls else "changes"
    latest = "null, null, by_site := true" if catalog.monitored else f"(from {_previous(url_map)}), (from _latest)"
    return f"changes_between({', '.join(map(str, crawls)) or latest}, url_map := {as_sql(url_map)})"


def why_no_comparison(catalog: Catalog, url_map: Mapping[str, str] = {}) -> str | None:
    """A sentence, if `changes` is empty for want of a second crawl."""
    if catalog.execute("select count(*) < 2 from crawls where state <> 'failed'").fetchall() == [(True,)]:
        return NO_EARLIER_CRAWL
    if not catalog.monitored and catalog.execute(f"from {_previous(url_map)}").fetchall() == [(None,)]:
        return "There is no earlier crawl of related seeds to compare with."
    return None


def _previous(url_map: Mapping[str, str]) -> str:
    return f"_previous_of({as_sql(url_map)})" if url_map else "_previous"


class Diff:
    def __init__(self, catalog: Catalog, changes: str = "changes") -> None:
        """`changes` is SQL for a relation like the view of that name."""
        self.catalog, self.query = catalog, f"from _diff order by {URGENCY}"
        catalog.retrying(lambda: catalog.execute(f"create or replace temp table _diff as from {changes}"))
        counts = f"select change, count(*) from _diff group by change order by {URGENCY.removesuffix(', url')}"
        self.counts: dict[str, int] = dict(catalog.execute(counts).fetchall())

    def __str__(self) -> str:
        return ", ".join(f"{number:,} {change}" for change, number in self.counts.items()) or "nothing"

    def lines(self) -> list[str]:
        rows = self.catalog.execute(f"{self.query} limit {SHOWN}").fetchall()
        return [f"{change:<14}{url}  {before or '-'} -> {after or '-'}" for url, change, before, after in rows]

    def require_none(self, change: str | None) -> None:
        if change in self.counts:
            ((url, after),) = self.catalog.execute(
                "select url, after from _diff where change = ? order by url limit 1", [change]
            ).fetchall()
            number = count(self.counts[change], "page")
            raise CrawlError(f"{number} newly {change}, such as {url} ({after}). `linklake diff` lists them.")
