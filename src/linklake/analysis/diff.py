"""What changed between two crawls, in order of urgency and in words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from linklake.analysis.changes.marks import edit_lines
from linklake.analysis.url_map import as_sql
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, literal, statement

CHANGES = [
    "died", "cert_expiring", "moved", "parked", "blocked", "revived", "state_changed", "technology_changed",
    "robots_changed", "site_unavailable", "site_back", "broken", "fixed", "shared_edit", "removed", "added",
    "changed", "not_revisited",
]  # fmt: skip
RANK = f"list_position({CHANGES}, change)"
SHOWN, SHOWN_EDITS = 200, 12
EDITS = """struct(
    part varchar, name varchar, before varchar, after varchar, pages bigint, noise varchar, key ubigint,
    is_shared boolean
)[]"""
DETAILS = "url, part, before, after, pages, name"
OF_PAGES = ["broken", "fixed", "shared_edit", "removed", "added", "changed"]
NO_EARLIER_CRAWL = "There is no earlier crawl to compare with."


def changes_of(
    catalog: Catalog, crawls: tuple[int, ...], url_map: Mapping[str, str], ignored: Sequence[str] = ()
) -> str:
    """SQL for the changes between two crawls, or else between those that the view `changes` would take.

    After a census, those are the sites' changes, and after a crawl with --census, those too.
    """
    newest = crawls[1] if crawls else "(select max(crawl_id) from crawls where kind in ('crawl', 'full'))"
    stored = catalog.retrying(lambda: catalog.rows(f"select settings from crawls where crawl_id = {newest}"))
    settings = json.loads(stored[0]["settings"]) if stored and not url_map else {}
    of_sites = [f"_census_changes({crawls[0]}, {crawls[1]}, false)" if crawls else "census_changes"]
    of_pages = [] if settings.get("only_census") else [_page_changes(catalog, crawls, url_map, ignored)]
    return " union all by name from ".join(of_pages + of_sites if settings.get("census") else of_pages)


def _page_changes(catalog: Catalog, crawls: tuple[int, ...], url_map: Mapping[str, str], ignored: Sequence[str]) -> str:
    if not (crawls or url_map or ignored):
        return "_latest_changes"
    latest = "null, null, true" if catalog.monitored else f"(from {_previous(url_map)}), (from _newest), false"
    pair = f"{crawls[0]}, {crawls[1]}, false" if crawls else latest
    return f"_changes({pair}, {as_sql(url_map)}, [{', '.join(map(literal, ignored))}]::varchar[])"


def why_no_comparison(catalog: Catalog, url_map: Mapping[str, str] = {}) -> str | None:
    """A sentence, if `changes` is empty for want of a second crawl."""
    if catalog.monitored:
        return None if catalog.rows("from _attempts where old_crawl is not null limit 1") else NO_EARLIER_CRAWL
    if catalog.execute(f"from {_previous(url_map)}").fetchall() != [(None,)]:
        return None
    if catalog.execute("select count(*) < 2 from crawls where state <> 'failed'").fetchall() == [(True,)]:
        return NO_EARLIER_CRAWL
    return "There is no earlier crawl of related seeds to compare with."


def _previous(url_map: Mapping[str, str]) -> str:
    return f"_previous_of({as_sql(url_map)})" if url_map else "_previous"


class Entry(NamedTuple):
    """One row of `changes` with that page's own edits, or the edits that the same pages share."""

    change: str
    urls: list[str]  # the first few
    pages: int
    outcome: str | None  # such as "status 200 -> status 404"
    edits: list[dict[str, Any]]  # the first few, with part, name, before and after
    more_edits: int

    @property
    def subject(self) -> str:
        more = f" and {self.pages - len(self.urls):,} more" if self.pages > len(self.urls) else ""
        return f"on {self.pages:,} pages: {', '.join(self.urls)}{more}" if self.pages > 1 else self.urls[0]


class Diff:
    def __init__(self, catalog: Catalog, changes: str = "_latest_changes") -> None:
        """`changes` is SQL for a relation like that view. It may lack the column `edits`."""
        self.catalog = catalog
        self.query = (
            f"select url, change, before, after from _diff where change is not null order by {RANK}, url, after"
        )
        self.details = f"select {DETAILS} from _details_of(_diff) where noise is null order by url, number"
        rows = f"select null::{EDITS} as edits where false union all by name from {changes}"
        catalog.retrying(lambda: catalog.execute(f"create or replace temp table _diff as {rows}"))
        self.counts = self.counts_where("change is not null")

    def counts_where(self, condition: str) -> dict[str, int]:
        query = f"select change, count(*) from _diff where {condition} group by change order by {RANK}"
        return dict(self.catalog.execute(query).fetchall())

    def __str__(self) -> str:
        return ", ".join(f"{number:,} {change}" for change, number in self.counts.items()) or "nothing"

    def noise(self) -> str:
        """A sentence, if there was any."""
        query = "select count(*), count(distinct url) from _details_of(_diff) where noise is not null"
        ((differences, pages),) = self.catalog.execute(query).fetchall()
        amount = f"{count(differences, 'difference')} on {count(pages, 'page')}"
        return f"Taken as noise: {amount}. The view change_noise has them." if differences else ""

    def changed_sites(self) -> set[str]:
        query = f"select distinct site_of(url) from _diff where change in {OF_PAGES}"
        return {site for (site,) in self.catalog.execute(query).fetchall()}

    def entries(self, limit: int = SHOWN, where: str = "true") -> tuple[list[Entry], int]:
        """The most urgent, and the number of all."""
        query = statement("analysis/changes/entries", where=where, rank=RANK, edits=SHOWN_EDITS, limit=limit)
        rows = self.catalog.execute(query).fetchall()
        return [Entry(*row[:-1]) for row in rows], rows[0][-1] if rows else 0

    def lines(self, limit: int = SHOWN) -> Iterator[str]:
        entries, total = self.entries(limit)
        for entry in entries:
            yield f"{entry.change:<13} {entry.subject}  {entry.outcome or ''}".rstrip()
            for edit in entry.edits:
                yield from edit_lines(edit)
            if entry.more_edits:
                yield f"    and {count(entry.more_edits, 'more edit')}"
        if total > len(entries):
            yield f"And {total - len(entries):,} more. The views changes and change_details have them all."

    def failure(self, change: str | None) -> str | None:
        """A sentence, if there is such a change."""
        if change not in self.counts:
            return None
        query = "select url, after from _diff where change = ? order by url limit 1"
        ((url, after),) = self.catalog.execute(query, [change]).fetchall()
        return (
            f"{count(self.counts[change], 'page')} newly {change}, such as {url} ({after}). `linklake diff` lists them."
        )
