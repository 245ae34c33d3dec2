from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.loop.runner import CrawlLoop
from linklake.runtime.artifacts import update_files
from linklake.runtime.retries import PLAIN


@task(task_run_name="level {depth}: dedupe", **PLAIN)
def dedupe(crawl: CrawlLoop, depth: int, active: ActiveCrawl) -> None:
    """Queue the new URLs among the stored links, until every URL of the level has its answer."""
    crawl.dedupe(after_step=lambda: update_files(active))
