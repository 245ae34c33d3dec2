from prefect import task

from linklake.tasks.policy import RETRYING
from linklake.work.profiling import Profiler
from linklake.work.run import Run


@task(task_run_name="profile", **RETRYING)
def profile(run: Run) -> None:
    """Describe each site from the pages that are stored already. It makes no request."""
    with run.frontier.catalog.joining_as_written():
        Profiler(run).profile()
