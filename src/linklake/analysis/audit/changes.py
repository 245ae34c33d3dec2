"""The findings that are new since the crawl before, and those that are fixed."""

import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from linklake.analysis.audit.findings import RANK
from linklake.analysis.audit.rulebook import rules
from linklake.analysis.connection import AnalysisCatalog
from linklake.analysis.diff import SHOWN
from linklake.analysis.site_results import in_words
from linklake.lake.catalog import Catalog, literal, open_database, statement

COSTLY = "near_duplicate"  # it would read all the texts of both crawls
DUPLICATES = "select url from urls where via = 'duplicate'"
OLD_SITES = "select site_of(url) from answers where is_old and is_tried"
LACKING = "select need from _audit_gaps where why_not is not null or need = 'sitemap_hreflang' and left_out is not null"


class FindingChanges:
    """`since` is when a run of monitor began: the sites whose full crawl it finished are compared with their last."""

    def __init__(self, catalog: Catalog, since: datetime | None = None) -> None:
        self.catalog, self.counts, self.uncompared = catalog, dict[str, int](), [COSTLY]
        self.unseen: set[str] = set() if since else catalog.retrying(lambda: _unseen(catalog))
        if since or not catalog.retrying(lambda: _are_alike(catalog)):
            self._compare(since)

    def _compare(self, since: datetime | None) -> None:
        catalog = self.catalog
        with tempfile.TemporaryDirectory() as folder:
            files = {name: literal(Path(folder, f"{name}.parquet")) for name in ("old_findings", "old_answers")}
            gaps = self._write_earlier(since, files) | catalog.retrying(lambda: _gaps(catalog))
            self.uncompared = [rule.name for rule in rules() if gaps & set(rule.needs) or rule.name == COSTLY]
            query = statement(
                "analysis/audit/changes",
                **files,
                answers=statement("analysis/audit/answers"),
                unseen=f"[{', '.join(map(literal, self.unseen))}]::varchar[]",
                compared=_none_of(self.uncompared),
                per_link=[rule.name for rule in rules() if rule.per == "link"],
                in_run=f"site_of(url) in ({finished_sites(since)} intersect {OLD_SITES})" if since else "true",
            )
            catalog.retrying(lambda: catalog.execute(f"create or replace temp table _finding_changes as {query}"))
        self.counts = dict(catalog.execute("select change, count(*) from _finding_changes group by change").fetchall())

    def _write_earlier(self, since: datetime | None, files: Mapping[str, str]) -> set[str]:
        """Returns what the earlier crawl lacked."""
        if since:
            only = {"_full_crawls": f"finished_at < '{since}'", "_crawls": "kind <> 'feed'"}
        else:
            ((previous,),) = self.catalog.retrying(lambda: self.catalog.execute("from _previous").fetchall())
            only = dict.fromkeys(("_crawls", "_live_crawls"), f"crawl_id <= {previous}")
        earlier = AnalysisCatalog(self.catalog.lake, open_database(megabytes=600), only=only, since=self.catalog.since)

        def write() -> set[str]:
            findings = f"from audit where {_none_of([COSTLY])} and url not in ({DUPLICATES})"
            earlier.execute(f"copy ({findings}) to {files['old_findings']}")
            earlier.execute(f"copy ({statement('analysis/audit/answers')}) to {files['old_answers']}")
            self.unseen |= set() if since else _unseen(earlier)
            return _gaps(earlier)

        with earlier.connection:
            return earlier.retrying(write)

    def __str__(self) -> str:
        new, fixed = (self.counts.get(change, 0) for change in ("new", "fixed"))
        return f"Findings since the crawl before: {new:,} new, {fixed:,} fixed."

    def lines(self) -> Iterator[str]:
        yield from (str(self), "")
        for change in filter(self.counts.get, ("new", "fixed")):
            query = f"""
                select severity, rule, url, detail from _finding_changes where change = ?
                order by {RANK}, inlinks desc, url, rule, detail limit {SHOWN}
            """
            for severity, rule, url, detail in self.catalog.execute(query, [change]).fetchall():
                yield f"{change:<7}{severity:<9}{rule}  {url}  {detail}"
            if (more := self.counts[change] - SHOWN) > 0:
                yield f"{change:<7}and {more:,} more"
        if number := self.counts.get("not_revisited"):
            yield f"Not looked at again: {number:,} of the earlier findings."
        if number := self.counts.get("not_visited"):
            yield f"On pages that the earlier crawl could not read: {number:,} of today's findings."
        if self.unseen:
            yield f"Left out, since one of the crawls could not see them: {in_words(sorted(self.unseen))}."
        yield f"Not compared: {', '.join(self.uncompared)}. See `linklake audit`."


def finished_sites(since: datetime) -> str:
    return f"select site from full_crawls where finished_at >= '{since}'"


def _are_alike(catalog: Catalog) -> bool:
    return catalog.execute(statement("analysis/audit/alike")).fetchall() == [(True,)]


def _unseen(catalog: Catalog) -> set[str]:
    return {origin for (origin,) in catalog.execute("select origin from _unseen_origins([(from _latest)])").fetchall()}


def _gaps(catalog: Catalog) -> set[str]:
    return {need for (need,) in catalog.execute(LACKING).fetchall()}


def _none_of(names: list[str]) -> str:
    """In the form by which DuckDB leaves a rule's query out."""
    return " and ".join(f"rule <> '{name}'" for name in names)
