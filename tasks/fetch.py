from pathlib import Path

from prefect import task

from linklake.tasks.policy import RETRYING
from linklake.work.crew import Crew
from linklake.work.fetching import fetch


@task(task_run_name="level {depth}: fetch", **RETRYING)
def fetch_batch(crew: Crew, batch: Path, depth: int) -> int:
    """Fetch a batch's URLs, politely. The task owns their hosts while it runs, and a rerun skips what is stored."""
    return crew.fetch(fetch, batch)
