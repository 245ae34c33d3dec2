"""The connection to a Dask cluster, and the count of its workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Client

from linklake.errors import CrawlError, resumable
from linklake.lake.layout import Lake
from linklake.runtime.dask.checks import check_cluster
from linklake.runtime.requirements import CONNECT_SECONDS
from linklake.settings import Settings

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
        self._counted = self._last_worker_seen = -WORKER_TIMEOUT + time.monotonic()
        self.check()

    def check(self) -> None:
        """Count the workers, and raise if they or the scheduler are gone."""
        if time.monotonic() - self._counted > COUNT_INTERVAL:
            self.count_slots()
            if self._counted - self._last_worker_seen > WORKER_TIMEOUT:
                raise resumable(f"The cluster at {self.address} has lost all its workers")

    def count_slots(self) -> list[str]:
        try:
            threads: dict[str, int] = self.client.nthreads()
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise resumable(f"The Dask scheduler at {self.address} is gone") from None
        self._counted = time.monotonic()
        if threads:
            slots = sorted((slot, worker) for worker, count in threads.items() for slot in range(count))
            self.slots, self._last_worker_seen = [worker for _, worker in slots], self._counted
        return self.slots
