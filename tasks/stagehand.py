"""The flow's side of the tasks that run beside it."""

import threading
from pathlib import Path
from typing import Any

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from linklake.tasks.announce import ProgressArtifact, announce
from linklake.tasks.extract import extract_links
from linklake.tasks.fetch import fetch_batch
from linklake.work.crew import Crew
from linklake.work.run import Run

TICK = 0.05


class Stagehand:
    """Submits tasks to a task runner, with the crew that is to do their work, and wakes the flow when one ends."""

    def __init__(self, runner: TaskRunner[Any], crew: Crew) -> None:
        self.runner, self.crew, self.artifact = runner, crew, ProgressArtifact()
        self._ended: set[int] = set()
        self._bell = threading.Event()

    @property
    def hands(self) -> int:
        """How many batches may be fetched at once, and how many be parsed."""
        return self.crew.size

    def fetch(self, batch: Path, depth: int) -> PrefectFuture[int]:
        return self.submit(fetch_batch, batch=batch, depth=depth)

    def extract(self, run: Run, answers: list[Path], depth: int) -> PrefectFuture[list[Path]]:
        return self.submit(extract_links, extract=run.extract, answers=answers, depth=depth)

    def submit(self, work: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        future: PrefectFuture[Any] = self.runner.submit(work, {"crew": self.crew, **parameters})
        future.add_done_callback(lambda _: self._ring(id(future)))
        return future

    def collect(self, futures: list[PrefectFuture[Any]]) -> list[Any]:
        """Take out the futures that are done, and return their results or raise their errors."""
        done = [future for future in futures if id(future) in self._ended]
        for future in done:
            futures.remove(future)
            self._ended.remove(id(future))
        return [future.result() for future in done]

    def report(self, run: Run, at_once: bool = False) -> None:
        run.progress.report()
        self.artifact.update(run.progress, at_once)
        for news in run.update_outlet(at_once):
            announce(news)

    def wait(self) -> None:
        self._bell.wait(TICK)
        self._bell.clear()

    def _ring(self, key: int) -> None:
        self._ended.add(key)
        self._bell.set()
