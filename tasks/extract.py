from prefect import task

from linklake.crawling.loop.runner import CrawlLoop
from linklake.runtime.retries import RETRYING, not_retried


@task(task_run_name="level {depth}: extract", **RETRYING)
def extract_links(crawl: CrawlLoop, depth: int) -> None:
    """Until the level has settled, parse the answers, and store their bodies, links and pages."""
    with not_retried():
        parsers_error = crawl.extract()
    if parsers_error:
        raise parsers_error
