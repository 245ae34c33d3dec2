from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.frontier.dedupe import FetchResults, add_results
from linklake.runtime.retries import RETRYING


@task(task_run_name="level {depth}: dedupe", **RETRYING)
def dedupe(crawl: ActiveCrawl, results: FetchResults, depth: int) -> int:
    """Queue the new URLs among the links of some stored pages. Returns how many URLs are pending."""
    add_results(crawl.frontier, results)
    return crawl.recount()
