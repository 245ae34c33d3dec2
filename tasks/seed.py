from linklake.crawling.active import ActiveCrawl
from linklake.crawling.loop.runner import CrawlLoop
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN
from linklake.runtime.stages import stage


@stage(task_run_name="seed", **PLAIN)
def seed(crawl: ActiveCrawl) -> CrawlLoop:
    """Queue the seeds, or finish what an earlier run left half done."""
    log_line(f"{'Resuming' if crawl.resumed else 'Starting'} crawl {crawl.crawl_id} in {crawl.lake.path}")
    return crawl.start()
