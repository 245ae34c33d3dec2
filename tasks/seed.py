from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN


@task(task_run_name="seed", **PLAIN)
def seed(crawl: ActiveCrawl) -> None:
    """Queue the seeds, or finish what an earlier run left half done."""
    log_line(f"{'Resuming' if crawl.resumed else 'Starting'} crawl {crawl.crawl_id} in {crawl.lake.path}")
    if not crawl.frontier.settled.revision:
        crawl.frontier.add_seeds(crawl.record.seeds, listing=crawl.spec.kind == "feed")
    crawl.dispatcher.start()
