"""Submits the tasks that run beside the flow, and waits for them."""

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from prefect import Task
from prefect.client.schemas.objects import RunInput, TaskRunResult
from prefect.futures import PrefectConcurrentFuture
from prefect.task_runners import ThreadPoolTaskRunner

from linklake.workers.queues import TimedQueue

TICK = 0.2


class TaskSubmitter:
    """`checks` are called while it waits, and raise to end the run."""

    def __init__(self, runner: ThreadPoolTaskRunner[Any]) -> None:
        self.runner = runner
        self.checks: list[Callable[[], None]] = []
        self._running: dict[Future[Any], PrefectConcurrentFuture[Any]] = {}
        self._ended: set[Future[Any]] = set()
        self._wake: TimedQueue[None] = TimedQueue()

    def submit(
        self, task: Task[..., Any], fed_by: Iterable[PrefectConcurrentFuture[Any]] = (), **parameters: object
    ) -> PrefectConcurrentFuture[Any]:
        """`fed_by` draws edges in Prefect's UI. Unlike `wait_for`, it lets the tasks run at the same time."""
        inputs: set[RunInput] = {TaskRunResult(id=future.task_run_id) for future in fed_by}
        future: PrefectConcurrentFuture[Any] = self.runner.submit(task, parameters, dependencies={"crawl": inputs})
        future.wrapped_future.add_done_callback(self._on_end)
        self._running[future.wrapped_future] = future
        return future

    @contextmanager
    def waiting(self, on_failure: Callable[[], None]) -> Iterator[None]:
        """Wait for the tasks that the block submits. `on_failure` must make them all end."""
        try:
            yield
            while self._running:
                self._wait()
                for ended in [future for future in self._running if future in self._ended]:
                    self._running.pop(ended).result()
                for check in self.checks:
                    check()
        except BaseException:
            on_failure()
            while any(future not in self._ended for future in self._running):
                self._wait()
            raise
        finally:
            self._running.clear()
            self._ended.clear()

    def _on_end(self, future: Future[Any]) -> None:
        self._ended.add(future)
        self._wake.put(None)

    def _wait(self) -> None:
        """A signal inside `concurrent.futures.wait` can leave the futures locked, and their tasks unable to end."""
        with suppress(queue.Empty):
            self._wake.get(timeout=TICK)
