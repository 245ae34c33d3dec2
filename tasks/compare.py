from prefect import task
from prefect.artifacts import create_markdown_artifact

from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line
from linklake.runtime.retries import PLAIN


@task(task_run_name="compare", **PLAIN)
def compare(lake: Lake, fail_on: str | None, changes: str = "changes") -> None:
    """Publish what changed since the crawl before as an artifact, and fail if --fail-on says so."""
    catalog = open_catalog(lake, memory_limit="600MB")
    with catalog.connection:
        diff = Diff(catalog, changes)
        log_line(headline := f"Changes since the crawl before: {diff}.")
        create_markdown_artifact(as_code([headline, "", *diff.lines()]), key="crawl-changes")
        diff.require_none(fail_on)
