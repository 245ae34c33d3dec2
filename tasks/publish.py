from prefect import task

from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary, summarize
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.publishing import finish, outcome
from linklake.outputs.found_domains import FoundDomains
from linklake.runtime.artifacts import post_domains, post_summary
from linklake.runtime.retries import RETRYING


@task(task_run_name="publish", **RETRYING)
def publish(crawl: ActiveCrawl, abandon: bool = False) -> Summary:
    """Compact a crawl that is over into a few large files, or mark it paused, and report on it."""
    crawl.progress.begin("publish")
    finish(crawl, *outcome(crawl, abandon))
    catalog = open_catalog(crawl.lake, crawl.crawl_id, memory_limit="250MB")
    with catalog.connection:
        summary = summarize(catalog, crawl.crawl_id)
    post_summary(summary)
    if isinstance(files := crawl.spec.files, FoundDomains):
        post_domains(files.new)
    return summary
