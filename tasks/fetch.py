import threading

from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.retries import RETRYING


@task(task_run_name="level {depth}: fetch", **RETRYING)
def fetch_batch(crawl: ActiveCrawl, fetcher: int, depth: int, settled: threading.Event) -> None:
    """Run one fetcher until the level has settled. It reads robots.txt, keeps the pauses, and fetches ahead.

    A retry replaces a fetcher that died, and repeats only what it had not committed.
    """
    crawl.dispatcher.fetchers.run(fetcher, until=settled)
