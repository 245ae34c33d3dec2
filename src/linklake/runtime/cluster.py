"""Runs the fetchers and parsers on a Dask cluster."""

import itertools
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

from distributed import Client, KilledWorker
from distributed.comm.core import CommClosedError

from linklake.errors import CrawlError, resumable
from linklake.lake.layout import Lake
from linklake.runtime import dask_pools
from linklake.runtime.cluster_checks import check_cluster
from linklake.runtime.requirements import CONNECT_SECONDS
from linklake.settings import Settings

T = TypeVar("T")
COUNT_INTERVAL = 1.0
WORKER_TIMEOUT = 120  # seconds that a running crawl waits for a worker, once all are gone


@contextmanager
def open_cluster(settings: Settings, lake: Lake) -> Iterator["Cluster"]:
    try:
        client: Any = Client(settings.dask, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError:
        raise CrawlError(f"What answers at {settings.dask} is no Dask scheduler. Check --dask.") from None
    with client:
        check_cluster(client, settings, lake)
        yield Cluster(client, str(settings.dask))


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.slots: list[str] = []  # each worker's address, once for each of its threads
        self.workers: set[str] = set()  # unlike the slots, it may be empty
        self._counted = self._last_worker_seen = -WORKER_TIMEOUT + time.monotonic()
        self.check()

    def check(self) -> None:
        """Count the workers, and raise if they or the scheduler are gone."""
        if time.monotonic() - self._counted < COUNT_INTERVAL:
            return
        try:
            threads: dict[str, int] = self.client.nthreads()
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise resumable(f"The Dask scheduler at {self.address} is gone") from None
        self._counted, self.workers = time.monotonic(), set(threads)
        if threads:
            slots = sorted((slot, worker) for worker, count in threads.items() for slot in range(count))
            self.slots, self._last_worker_seen = [worker for _, worker in slots], self._counted
        elif self._counted - self._last_worker_seen > WORKER_TIMEOUT:
            raise resumable(f"The cluster at {self.address} has lost all its workers")


class ClusterExecutor:
    """Each call is a Dask task of this name, which passes it to `on_worker`."""

    def __init__(self, cluster: Cluster, name: str, on_worker: Callable[..., Any], spread: bool) -> None:
        self.cluster, self.name, self.on_worker, self.spread = cluster, name, on_worker, spread
        self._calls = itertools.count()

    @property
    def size(self) -> int:
        return len(self.cluster.slots)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        placement = {"workers": [self.next_worker()], "allow_other_workers": True} if self.spread else {}
        call = partial(self.on_worker, function, *arguments)  # so that Dask does not look into the arguments
        return cast(T, self.result_of(self.cluster.client.submit(call, key=self.new_key(), **placement)))

    def new_key(self) -> str:
        return f"{self.name}-{uuid.uuid4().hex}"

    def next_worker(self) -> str:
        return self.cluster.slots[next(self._calls) % self.size]

    def result_of(self, task: Any) -> Any:
        try:
            return task.result()
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise resumable(f"The cluster at {self.cluster.address} dropped a task ({error!s:.200})") from error


def sharing_a_disk(cluster: Cluster) -> tuple[ClusterExecutor, ClusterExecutor]:
    """The fetchers and the parsers."""
    # A fetcher holds none of Dask's threads, so Dask would take its worker for idle and give it the next one too.
    return (
        ClusterExecutor(cluster, "fetch_batch", dask_pools.run_fetcher, spread=True),
        ClusterExecutor(cluster, "extract_links", dask_pools.run_parser, spread=False),
    )
