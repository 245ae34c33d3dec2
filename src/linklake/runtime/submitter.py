"""Submits the tasks that run beside the flow, and waits for them."""

import concurrent.futures
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from prefect import Task
from prefect.client.schemas.objects import RunInput, TaskRunResult
from prefect.futures import PrefectConcurrentFuture
from prefect.task_runners import ThreadPoolTaskRunner

TICK = 0.2


class TaskSubmitter:
    """`checks` are called while it waits, and raise to end the run."""

    def __init__(self, runner: ThreadPoolTaskRunner[Any]) -> None:
        self.runner = runner
        self.checks: list[Callable[[], None]] = []
        self._running: dict[concurrent.futures.Future[Any], PrefectConcurrentFuture[Any]] = {}

    def submit(
        self, task: Task[..., Any], fed_by: Iterable[PrefectConcurrentFuture[Any]] = (), **parameters: object
    ) -> PrefectConcurrentFuture[Any]:
        """`fed_by` draws edges in Prefect's UI. Unlike `wait_for`, it lets the tasks run at the same time."""
        inputs: set[RunInput] = {TaskRunResult(id=future.task_run_id) for future in fed_by}
        future: PrefectConcurrentFuture[Any] = self.runner.submit(task, parameters, dependencies={"crawl": inputs})
        self._running[future.wrapped_future] = future
        return future

    @contextmanager
    def waiting(self, on_failure: Callable[[], None]) -> Iterator[None]:
        """Wait for the tasks that the block submits. `on_failure` must make them all end."""
        try:
            yield
            while self._running:
                for ended in concurrent.futures.wait(self._running, TICK, "FIRST_COMPLETED").done:
                    self._running.pop(ended).result()
                for check in self.checks:
                    check()
        except BaseException:
            on_failure()
            concurrent.futures.wait(self._running)
            self._running.clear()
            raise
