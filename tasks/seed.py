from prefect import task

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.round import Round
from linklake.frontier.dedupe import FetchResults, add_results, unprocessed_parts
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN


@task(task_run_name="seed", **PLAIN)
def seed(crawl: ActiveCrawl) -> int:
    """Queue the seeds, or finish what an earlier run left half done. Returns how many URLs are pending."""
    frontier = crawl.frontier
    if not frontier.revision:
        with frontier.changing():
            frontier.add_seeds(crawl.record.seeds, listing=crawl.spec.kind == "feed")
    if crawl.resumed:
        left_over = Round.left_over(crawl)
        for answers in left_over.new_answers(aged=not crawl.settings.dask):  # a shared disk has a clock of its own
            crawl.extract(crawl.session.pools.parsers, answers)
        add_results(frontier, FetchResults(unprocessed_parts(frontier), left_over.results.skips))
        left_over.clear()
        # Near the seeds, the earlier run may have died just as a redirect widened the scope.
        near_seeds = not frontier.is_past_seeds()
        if crawl.limits_changed or near_seeds:
            frontier.check_again(scope_only=not crawl.limits_changed)
    pending = crawl.recount(afresh=True)
    log_line(f"{'Resuming' if crawl.resumed else 'Starting'} crawl {crawl.crawl_id} in {crawl.lake.path}")
    return pending
