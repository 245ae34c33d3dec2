"""The same tasks on a Dask cluster."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
from distributed import KilledWorker
from distributed.comm.core import CommClosedError
from prefect import Task
from prefect.context import TaskRunContext
from prefect.futures import PrefectFuture
from prefect_dask.task_runners import DaskTaskRunner

from linklake.credentials import Credentials
from linklake.errors import CrawlError, resumable
from linklake.lake.layout import Lake
from linklake.settings import Settings
from linklake.tasks.inspection import inspect_cluster
from linklake.tasks.stagehand import Stagehand
from linklake.work.equipment import CONNECT_SECONDS
from linklake.work.outpost import Outpost

CENSUS_INTERVAL = 1.0
DESERTED = 120  # seconds that a running crawl waits for a worker, once all are gone


@contextmanager
def open_cluster(settings: Settings, secrets: Credentials, lake: Lake) -> Iterator[Stagehand]:
    with DaskTaskRunner(address=settings.dask, client_kwargs={"timeout": CONNECT_SECONDS}) as runner:
        try:
            client = runner.client
        except OSError:
            raise CrawlError(f"What answers at {settings.dask} is no Dask scheduler. Check --dask.") from None
        inspect_cluster(client, settings, lake)
        try:
            yield ClusterStagehand(runner, Outpost(secrets))
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise resumable(f"The cluster at {settings.dask} dropped a task ({error!s:.200})") from error


class ClusterStagehand(Stagehand):
    runner: DaskTaskRunner

    def __init__(self, runner: DaskTaskRunner, crew: Outpost) -> None:
        super().__init__(runner, crew)
        self._seats: list[str] = []  # each worker's address, once for each of its threads
        self._turns = itertools.count()
        self._counted = self._manned = time.monotonic()
        self._count_seats()

    @property
    def hands(self) -> int:
        return len(self._seats)

    def fetch(self, batch: Path, depth: int) -> PrefectFuture[int]:
        """A fetching task holds none of Dask's threads, so Dask would take its worker for idle and pile more on."""
        seat = self._seats[next(self._turns) % len(self._seats)]
        with dask.annotate(workers=[seat], allow_other_workers=True):  # type: ignore[attr-defined]
            return super().fetch(batch, depth)

    def submit(self, work: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        """Prefect would send the level's own parameters along, and an open database cannot travel."""
        level = TaskRunContext.get()
        assert level
        with level.model_copy(update={"parameters": {}}):
            return super().submit(work, **parameters)

    def wait(self) -> None:
        super().wait()
        if time.monotonic() - self._counted > CENSUS_INTERVAL:
            self._count_seats()

    def _count_seats(self) -> None:
        try:
            threads: dict[str, int] = self.runner.client.nthreads()  # type: ignore[no-untyped-call]
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise resumable(f"The Dask scheduler at {self.runner.address} is gone") from None
        self._counted = time.monotonic()
        if threads:
            seats = sorted((seat, worker) for worker, count in threads.items() for seat in range(count))
            self._seats, self._manned = [worker for _, worker in seats], self._counted
        elif self._counted - self._manned > DESERTED or not self._seats:
            raise resumable(f"The cluster at {self.runner.address} has lost all its workers")
