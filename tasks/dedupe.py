import threading

from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.artifacts import update_files
from linklake.runtime.retries import PLAIN


@task(task_run_name="level {depth}: dedupe", **PLAIN)
def dedupe(crawl: ActiveCrawl, depth: int, settled: threading.Event) -> None:
    """Queue the new URLs among the stored links, until every URL of the level has its answer."""
    crawl.dispatcher.settle_level(settled, after_step=lambda: update_files(crawl))
    settled.set()
