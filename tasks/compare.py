from datetime import datetime

import duckdb
from prefect import task

from linklake.analysis.audit.changes import FindingChanges, finished_sites
from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff, why_no_comparison
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line, post_markdown
from linklake.runtime.retries import PLAIN


@task(task_run_name="compare", **PLAIN)
def compare(lake: Lake, fail_on: str | None, since: datetime | None = None) -> None:
    """Publish the pages and findings that changed since the last crawl of related seeds, and fail if --fail-on says so.

    Under monitor, the sites count whose full crawl has finished since that time.
    """
    catalog = open_catalog(lake, 0 if since else _first_needed(lake), memory_limit="600MB")
    with catalog.connection:
        diff = Diff(catalog, f"changes where site_of(url) in ({finished_sites(since)})" if since else "changes")
        reason = None if diff.counts or catalog.monitored else why_no_comparison(catalog)
        log_line(headline := reason or f"Changes since the crawl before: {diff}.")
        lines = [headline, "", *diff.lines()]
        if _was_recrawled(catalog, since) if since else not reason:
            findings = _changed_findings(catalog, since)
            log_line(findings[0])
            lines += ["", *findings]
        post_markdown(as_code(lines), key="crawl-changes")
        diff.require_none(fail_on)


def _first_needed(lake: Lake) -> int:
    """The related crawl is mostly a recent one, so a year of others need not be read to find it."""
    since, span = max(lake.published()), 1
    while (since := max(0, since - span)) > 0:
        catalog, span = open_catalog(lake, since, memory_limit="600MB"), 4 * span
        with catalog.connection:
            if catalog.execute("from _previous").fetchall() != [(None,)]:
                break
    return since


def _changed_findings(catalog: Catalog, since: datetime | None) -> list[str]:
    try:
        return list(FindingChanges(catalog, since).lines())
    except duckdb.OutOfMemoryException:  # which must not fail a crawl that is complete
        return ["The findings were not compared, since that would take too much memory. See `linklake audit`."]


def _was_recrawled(catalog: Catalog, since: datetime) -> bool:
    return bool(
        catalog.rows(f"{finished_sites(since)} intersect select site from full_crawls where finished_at < '{since}'")
    )
