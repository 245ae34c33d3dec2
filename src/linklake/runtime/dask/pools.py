"""A cluster's fetchers and parsers, as the flow sees them: in the place of its own pools."""

import itertools
import pickle
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from distributed import KilledWorker
from distributed.comm.core import CommClosedError

from linklake.errors import resumable
from linklake.lake.bucket.paths import cache_of
from linklake.lake.layout import Lake
from linklake.runtime.dask import on_worker
from linklake.runtime.dask.cluster import Cluster
from linklake.runtime.dask.parcels import Parcel
from linklake.workers.pool import PoolClosed, in_background

T = TypeVar("T")
SILENT_SECONDS = 15  # after which a fetcher's worker is given up


class ClusterParsers:
    """Without a shared disk, a call takes the files that it names with it, and brings back those that it writes.

    Only the flow then writes to the lake, so a worker that was given up can change nothing.
    """

    def __init__(self, cluster: Cluster, lake: Lake) -> None:
        self.cluster, self.lake = cluster, lake

    @property
    def size(self) -> int:
        return len(self.cluster.slots)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        if self.lake.storage.is_shared_disk:
            return cast(T, self._submit(partial(on_worker.run_parser, function, *arguments)))
        cache = cast(Path, cache_of(self.lake.root))
        call = Parcel.pack(cache, partial(function, *arguments), with_named=True)
        result, error = self._submit(partial(on_worker.run_parser_with_files, call)).unpack(cache)
        if error:
            raise error
        return cast(T, result)

    def _submit(self, call: Callable[[], object]) -> Any:
        """As a partial, so that Dask does not look into the arguments."""
        try:
            return self.cluster.client.submit(call, key=f"extract_links-{uuid.uuid4().hex}").result()
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise resumable(f"The cluster at {self.cluster.address} dropped a task ({error!s:.200})") from error


class ClusterFetchers:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self._opened, self._lost = cluster, itertools.count(), set[str]()

    @property
    def size(self) -> int:
        return len(self.cluster.slots)

    def open(self) -> "ClusterChannel":
        """Dask may not know yet that a worker is lost, so any other comes first."""
        self.cluster.client.wait_for_workers(1, timeout=1)
        workers = self.cluster.count_slots()
        workers = [worker for worker in workers if worker not in self._lost] or workers
        return ClusterChannel(self.cluster.client, workers[next(self._opened) % len(workers)], self._lost)


class ClusterChannel:
    """Its messages pass through the scheduler. It adds its worker to `lost` if that stops answering."""

    def __init__(self, client: Any, worker: str, lost: set[str]) -> None:
        self.client, self.worker, self.lost, self.key = client, worker, lost, uuid.uuid4().hex
        self._outgoing: SimpleQueue[object] = SimpleQueue()
        self._incoming: deque[bytes] = deque()
        self._call(on_worker.open_fetcher)
        self._sender = in_background(self._send_all)

    def send(self, message: object) -> None:
        self._outgoing.put(message)

    def receive(self) -> Any:
        while not self._incoming:
            if self._sender.done():
                raise self._sender.exception() or PoolClosed
            self._incoming += self._call(on_worker.receive)
        return pickle.loads(self._incoming.popleft())

    def close(self) -> None:
        self._outgoing.put(None)

    def _send_all(self) -> None:
        """All that has piled up goes in one call."""
        while None not in (messages := [self._outgoing.get() for _ in range(max(1, self._outgoing.qsize()))]):
            self._call(on_worker.send, pickle.dumps(messages))
        self._call(on_worker.close_fetcher)

    def _call(self, function: Callable[..., object], *arguments: object) -> Any:
        try:
            options = {"workers": [self.worker], "callback_timeout": SILENT_SECONDS}
            return self.client.run(function, self.key, *arguments, **options)[self.worker]
        except Exception as error:
            self.lost.add(self.worker)
            raise resumable(f"The Dask worker {self.worker} is lost") from error
