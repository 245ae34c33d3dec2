from prefect import task

from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary, summarize
from linklake.outlets.found_domains import FoundDomains
from linklake.tasks.announce import post_domains, post_summary
from linklake.tasks.policy import PLAIN
from linklake.work.publishing import conclude, outcome
from linklake.work.run import Run


@task(task_run_name="publish", **PLAIN)
def publish(run: Run, abandon: bool = False) -> Summary:
    """Compact a crawl that is over into a few large files, or mark it paused, and report on it."""
    conclude(run, *outcome(run, abandon))
    catalog = open_catalog(run.lake, memory_limit="250MB")
    with catalog.connection:
        summary = summarize(catalog, run.crawl_id)
    post_summary(summary)
    if isinstance(outlet := run.job.outlet, FoundDomains):
        post_domains(outlet.new)
    return summary
