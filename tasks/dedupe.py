from prefect import task

from linklake.frontier.dedupe import Harvest, take_in
from linklake.tasks.policy import RETRYING
from linklake.work.run import Run


@task(task_run_name="level {depth}: dedupe", **RETRYING)
def dedupe(run: Run, harvest: Harvest, depth: int) -> int:
    """Queue the new URLs among the links of some stored pages. Returns how many URLs are pending."""
    take_in(run.frontier, harvest)
    return run.recount()
