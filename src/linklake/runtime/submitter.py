"""Submits the tasks that run beside the flow, and wakes the flow when one ends."""

import threading
from typing import Any

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from linklake.runtime.artifacts import ProgressReporter
from linklake.workers.pool import Executor

TICK = 0.05


class TaskSubmitter:
    """`fetchers` and `parsers` are the processes for its tasks, and `slots` is how many of each may work at once."""

    def __init__(self, runner: TaskRunner[Any], fetchers: Executor, parsers: Executor, slots: int) -> None:
        self.runner, self.fetchers, self.parsers, self.slots = runner, fetchers, parsers, slots
        self.progress = ProgressReporter()
        self._ended: set[int] = set()
        self._wake = threading.Event()

    def submit(self, task: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        future: PrefectFuture[Any] = self.runner.submit(task, parameters)
        future.add_done_callback(lambda _: self._note_end(id(future)))
        return future

    def collect(self, futures: list[PrefectFuture[Any]]) -> list[Any]:
        """Take out the futures that are done, and return their results or raise their errors."""
        done = [future for future in futures if id(future) in self._ended]
        for future in done:
            futures.remove(future)
            self._ended.remove(id(future))
        return [future.result() for future in done]

    def wait(self) -> None:
        self._wake.wait(TICK)
        self._wake.clear()

    def _note_end(self, key: int) -> None:
        self._ended.add(key)
        self._wake.set()
