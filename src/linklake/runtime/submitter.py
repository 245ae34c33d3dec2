"""Submits the tasks that run beside the flow, and waits for them."""

import asyncio
import queue
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from prefect import Task
from prefect.client.schemas.objects import RunInput, TaskRunResult
from prefect.context import FlowRunContext
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from linklake.workers.queues import TimedQueue

TICK = 0.2


class TaskSubmitter:
    """`checks` are called while it waits, and raise to end the run."""

    def __init__(self, runner: ThreadPoolTaskRunner[Any]) -> None:
        self.runner = runner
        self.checks: list[Callable[[], None]] = []
        self._running: list[PrefectFuture[Any]] = []
        self._ended: list[PrefectFuture[Any]] = []
        self._wake: TimedQueue[None] = TimedQueue()

    def submit(
        self, task: Task[..., Any], fed_by: Iterable[PrefectFuture[Any]] = (), **parameters: object
    ) -> PrefectFuture[Any]:
        """`fed_by` draws edges in Prefect's UI. Unlike `wait_for`, it lets the tasks run at the same time."""
        inputs: set[RunInput] = {TaskRunResult(id=future.task_run_id) for future in fed_by}
        future: PrefectFuture[Any] = self.runner.submit(task, parameters, dependencies={"crawl": inputs})
        future.add_done_callback(self._on_end)
        self._running.append(future)
        return future

    @contextmanager
    def waiting(self, on_failure: Callable[[], None]) -> Iterator[None]:
        """Wait for the tasks that the block submits. `on_failure` must make them all end."""
        try:
            yield
            while self._running:
                self._wait()
                for ended in [future for future in self._running if future in self._ended]:
                    self._running.remove(ended)
                    ended.result()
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

    def _on_end(self, future: PrefectFuture[Any]) -> None:
        self._ended.append(future)
        self._wake.put(None)

    def _wait(self) -> None:
        """A signal inside `concurrent.futures.wait` can leave the futures locked, and their tasks unable to end."""
        try:
            with suppress(queue.Empty):
                self._wake.get(timeout=TICK)
        except asyncio.CancelledError:
            if not _is_from_lease():
                raise


def _is_from_lease() -> bool:
    """Prefect cancels a run that cannot renew its concurrency lease. The lake's lock keeps two runs apart anyway."""
    run = FlowRunContext.get()
    state = run and run.flow and not run.flow.timeout_seconds and run.flow_run and run.flow_run.state
    return bool(state and state.state_details.deployment_concurrency_lease_id)
