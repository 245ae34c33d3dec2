from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.runtime.retries import RETRYING
from linklake.sites.profiler import Profiler


@task(task_run_name="profile", **RETRYING)
def profile(crawl: ActiveCrawl) -> None:
    """Describe each site from the pages that are stored already. It makes no request."""
    spec = crawl.spec
    crawl.progress.begin("profile")
    with crawl.frontier.catalog.joining_as_written():
        Profiler(crawl.frontier, crawl.session.pools, spec.lists, spec.kind, spec.feed_sites).profile()
