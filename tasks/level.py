"""One level of the crawl: fetch ─► extract ─► dedupe, all three at once."""

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.loop.runner import CrawlLoop
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN
from linklake.runtime.stages import stage
from linklake.runtime.submitter import TaskSubmitter
from linklake.tasks.dedupe import dedupe
from linklake.tasks.extract import extract_links
from linklake.tasks.fetch import fetch_batch


@stage(name="level", task_run_name="level {depth}", **PLAIN)
def crawl_level(active: ActiveCrawl, loop: CrawlLoop, submitter: TaskSubmitter, depth: int) -> int:
    """Work until the level has settled. Returns the pages fetched so far, some of them from deeper levels."""
    name = f"Checks of level {depth}" if loop.deduping.planner.check_only else f"Level {depth}"
    submitter.checks.append(loop.report_status)
    with submitter.waiting(on_failure=loop.abort):
        fetching = submitter.submit(fetch_batch, crawl=loop, depth=depth)
        extracting = submitter.submit(extract_links, fed_by=[fetching], crawl=loop, depth=depth)
        submitter.submit(dedupe, fed_by=[extracting], crawl=loop, depth=depth, active=active)
    submitter.checks.remove(loop.report_status)
    rest = "and the run stops" if active.session.stop_reason else f"{active.progress.queued:,} queued"
    log_line(f"{name}: {active.progress.done:,} fetched so far, {rest}")
    return active.progress.done
