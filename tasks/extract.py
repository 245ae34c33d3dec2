from collections.abc import Callable
from pathlib import Path

from prefect import task

from linklake.tasks.policy import RETRYING
from linklake.work.crew import Crew


@task(task_run_name="level {depth}: extract", **RETRYING)
def extract_links(crew: Crew, extract: Callable[[Crew, Path], Path], answers: list[Path], depth: int) -> list[Path]:
    """Parse what batches have stored, and write its bodies, links and pages."""
    return [extract(crew, file) for file in answers]
