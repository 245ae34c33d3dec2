from datetime import datetime

from prefect import task

from linklake.analysis.audit.changes import finished_sites
from linklake.analysis.audit.findings import Findings
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line, post_markdown
from linklake.runtime.retries import PLAIN


@task(task_run_name="audit", **PLAIN)
def audit(lake: Lake, fail_on: str, since: datetime | None = None) -> None:
    """Publish the audit as an artifact, and fail on a finding of that severity or higher.

    Under monitor, only the sites count whose full crawl has finished since that time.
    """
    catalog = open_catalog(lake)
    with catalog.connection:
        findings = Findings(catalog, f"site_of(url) in ({finished_sites(since)})" if since else "true")
        log_line(str(findings))
        post_markdown(as_code([*findings.lines()]), key="crawl-audit")
        findings.require_none(fail_on)
