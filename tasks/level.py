"""One level of the crawl: fetch ─► extract ─► dedupe, all three at once."""

import threading
from typing import Any

from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN
from linklake.runtime.submitter import TaskSubmitter
from linklake.tasks.dedupe import dedupe
from linklake.tasks.extract import extract_links
from linklake.tasks.fetch import fetch_batch


@task(name="level", task_run_name="level {depth}", **PLAIN)
def crawl_level(crawl: ActiveCrawl, submitter: TaskSubmitter, depth: int) -> int:
    """Work until the level has settled. Returns the pages fetched so far, some of them from deeper levels."""
    name = f"Checks of level {depth}" if crawl.dispatcher.planner.check_only else f"Level {depth}"
    settled = threading.Event()
    level: dict[str, Any] = {"crawl": crawl, "depth": depth, "settled": settled}
    with submitter.waiting(on_failure=lambda: crawl.abort(settled)):
        fetching = [submitter.submit(fetch_batch, fetcher=n, **level) for n in range(crawl.dispatcher.fetchers.count)]
        extracting = submitter.submit(extract_links, fed_by=fetching, **level)
        submitter.submit(dedupe, fed_by=[extracting], **level)
    log_line(f"{name}: {crawl.progress.done:,} fetched so far, {crawl.progress.queued:,} queued")
    return crawl.progress.done
