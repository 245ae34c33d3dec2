from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary, summarize
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.publishing import finish, outcome
from linklake.lake.memory import within_limit
from linklake.outputs.found_domains import FoundDomains
from linklake.runtime.artifacts import post_domains, post_summary
from linklake.runtime.retries import RETRYING
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage


@stage(task_run_name="publish", **RETRYING)
def publish(crawl: ActiveCrawl, abandon: bool = False) -> Summary:
    """Compact a crawl that is over into a few large files, or mark it paused, and report on it."""
    check_cancel()
    crawl.progress.begin("publish")
    within_limit(crawl.frontier.connection, lambda: finish(crawl, *outcome(crawl, abandon)))
    catalog = open_catalog(crawl.lake, crawl.crawl_id, megabytes=250)
    with catalog.connection:
        summary = catalog.retrying(lambda: summarize(catalog, crawl.crawl_id))
    post_summary(summary)
    if isinstance(files := crawl.spec.files, FoundDomains):
        post_domains(files.new)
    return summary
