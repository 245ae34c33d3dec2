"""The same tasks on a Dask cluster."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import dask
from distributed import KilledWorker
from distributed.comm.core import CommClosedError
from prefect import Task
from prefect.context import TaskRunContext
from prefect.futures import PrefectFuture
from prefect_dask.task_runners import DaskTaskRunner

from linklake.errors import CrawlError, resumable
from linklake.lake.layout import Lake
from linklake.runtime.cluster_checks import check_cluster
from linklake.runtime.dask_pools import DaskFetchers, DaskParsers
from linklake.runtime.requirements import CONNECT_SECONDS
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings

COUNT_INTERVAL = 1.0
WORKER_TIMEOUT = 120  # seconds that a running crawl waits for a worker, once all are gone


@contextmanager
def open_cluster(settings: Settings, lake: Lake) -> Iterator[TaskSubmitter]:
    with DaskTaskRunner(address=settings.dask, client_kwargs={"timeout": CONNECT_SECONDS}) as runner:
        try:
            client = runner.client
        except OSError:
            raise CrawlError(f"What answers at {settings.dask} is no Dask scheduler. Check --dask.") from None
        check_cluster(client, settings, lake)
        try:
            yield ClusterSubmitter(runner)
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise resumable(f"The cluster at {settings.dask} dropped a task ({error!s:.200})") from error


class ClusterSubmitter(TaskSubmitter):
    runner: DaskTaskRunner

    def __init__(self, runner: DaskTaskRunner) -> None:
        super().__init__(runner, DaskFetchers(), DaskParsers(), slots=0)
        self._workers: list[str] = []  # each worker's address, once for each of its threads
        self._fetch_numbers = itertools.count()
        self._counted = self._last_worker_seen = time.monotonic()
        self._count_workers()

    def submit(self, task: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        placement = {}
        if "fetchers" in parameters:  # it holds none of Dask's threads, so Dask would take its worker for idle
            worker = self._workers[next(self._fetch_numbers) % self.slots]
            placement = {"workers": [worker], "allow_other_workers": True}
        level = TaskRunContext.get()
        assert level
        # Prefect would send the level's own parameters along, and an open database cannot travel.
        with level.model_copy(update={"parameters": {}}), dask.annotate(**placement):  # type: ignore[attr-defined]
            return super().submit(task, **parameters)

    def wait(self) -> None:
        super().wait()
        if time.monotonic() - self._counted > COUNT_INTERVAL:
            self._count_workers()

    def _count_workers(self) -> None:
        try:
            threads: dict[str, int] = self.runner.client.nthreads()  # type: ignore[no-untyped-call]
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise resumable(f"The Dask scheduler at {self.runner.address} is gone") from None
        self._counted = time.monotonic()
        if threads:
            slots = sorted((slot, worker) for worker, count in threads.items() for slot in range(count))
            self._workers, self.slots = [worker for _, worker in slots], len(slots)
            self._last_worker_seen = self._counted
        elif self._counted - self._last_worker_seen > WORKER_TIMEOUT or not self.slots:
            raise resumable(f"The cluster at {self.runner.address} has lost all its workers")
