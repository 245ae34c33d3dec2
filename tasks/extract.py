import threading

from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.retries import RETRYING


@task(task_run_name="level {depth}: extract", **RETRYING)
def extract_links(crawl: ActiveCrawl, depth: int, settled: threading.Event) -> None:
    """Until the level has settled, parse what the fetchers commit, and store its bodies, links and pages."""
    crawl.dispatcher.parsers.run(until=settled)
