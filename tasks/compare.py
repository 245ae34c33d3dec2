from prefect import task

from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff, why_no_comparison
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line, post_markdown
from linklake.runtime.retries import PLAIN


@task(task_run_name="compare", **PLAIN)
def compare(lake: Lake, fail_on: str | None, changes: str = "changes") -> None:
    """Publish what changed since the last crawl of related seeds as an artifact, and fail if --fail-on says so."""
    catalog = open_catalog(lake, memory_limit="600MB")
    with catalog.connection:
        diff = Diff(catalog, changes)
        reason = None if diff.counts or catalog.monitored else why_no_comparison(catalog)
        log_line(headline := reason or f"Changes since the crawl before: {diff}.")
        post_markdown(as_code([headline, "", *diff.lines()]), key="crawl-changes")
        diff.require_none(fail_on)
