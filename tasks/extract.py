from collections.abc import Callable
from pathlib import Path

from prefect import task

from linklake.runtime.retries import RETRYING
from linklake.workers.pool import Executor


@task(task_run_name="level {depth}: extract", **RETRYING)
def extract_links(
    parsers: Executor, extract: Callable[[Executor, Path], Path], answers: list[Path], depth: int
) -> list[Path]:
    """Parse what batches have stored, and write its bodies, links and pages."""
    return [extract(parsers, file) for file in answers]
