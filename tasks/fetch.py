from prefect import task

from linklake.crawling.loop.runner import CrawlLoop
from linklake.runtime.retries import RETRYING, not_retried


@task(task_run_name="level {depth}: fetch", **RETRYING)
def fetch_batch(crawl: CrawlLoop, depth: int) -> None:
    """Read robots.txt, keep the pauses and fetch, also ahead, until the level has settled.

    A retry replaces a fetcher that died, and repeats only the requests that were in flight.
    """
    with not_retried():
        fetchers_error = crawl.fetch()
    if fetchers_error:
        raise fetchers_error
