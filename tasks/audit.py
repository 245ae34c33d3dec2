from datetime import datetime

from linklake.analysis.audit.changes import finished_sites
from linklake.analysis.audit.findings import Findings
from linklake.analysis.audit.skips import Skips
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line, post_markdown
from linklake.runtime.retries import PLAIN
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage
from linklake.settings import Settings


@stage(task_run_name="audit", **PLAIN)
def audit(lake: Lake, settings: Settings, since: datetime | None = None) -> None:
    """Publish the audit as an artifact, and fail on a finding of the severity of --fail-on or higher.

    Under monitor, only the sites count whose full crawl has finished since that time.
    """
    check_cancel()
    catalog = open_catalog(lake)
    with catalog.connection:
        findings = Findings(
            catalog, f"site_of(url) in ({finished_sites(since)})" if since else "true", Skips.of(settings)
        )
        log_line(" ".join([str(findings), str(findings.coverage), *findings.skipped.lines()]))
        post_markdown(as_code([*findings.lines()]), key="crawl-audit")
        findings.require_none(settings.fail_on)
