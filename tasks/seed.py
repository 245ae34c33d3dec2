from prefect import task

from linklake.frontier.dedupe import Harvest, take_in, unheard_parts
from linklake.tasks.announce import announce
from linklake.tasks.policy import PLAIN
from linklake.work.round import Round
from linklake.work.run import Run


@task(task_run_name="seed", **PLAIN)
def seed(run: Run) -> int:
    """Queue the seeds, or take in what an earlier run left half done. Returns how many URLs are pending."""
    frontier = run.frontier
    if not frontier.revision:
        with frontier.changing():
            frontier.add_seeds(run.crawl.seeds, listing=run.job.kind == "feed")
    if run.resumed:
        left_over = Round.left_over(run)
        for answers in left_over.new_answers(aged=not run.settings.dask):  # a shared disk has a clock of its own
            run.extract(run.shift.crew, answers)
        take_in(frontier, Harvest(unheard_parts(frontier), left_over.harvest.skips))
        left_over.clear()
        # Near the seeds, the earlier run may have died just as a redirect widened the scope.
        near_seeds = not frontier.value("select count(*) from frontier where state = 'fetched' and depth > 0")
        if run.limits_changed or near_seeds:
            frontier.judge_again(scope_only=not run.limits_changed)
    pending = run.recount(afresh=True)
    announce(f"{'Going on with' if run.resumed else 'Starting'} crawl {run.crawl_id} in {run.lake.path}")
    return pending
