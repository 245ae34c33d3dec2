"""Runs fetchers and parsers on Dask workers that share no disk with the flow.

They work in a folder of their own, and their files travel through the scheduler. Only the flow writes to the lake, so a
worker that was given up can change nothing.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from distributed import get_worker

from linklake.errors import CrawlError, resumable
from linklake.fetch.answers import answers_folder
from linklake.fetch.spool import CONFIRMED_SECONDS, Spool
from linklake.frontier.request import saved_hops
from linklake.lake.bucket.paths import cache_of
from linklake.lake.layout import Lake
from linklake.runtime import dask_pools
from linklake.runtime.cluster import Cluster, ClusterExecutor
from linklake.runtime.parcels import Parcel, scratch_cache
from linklake.workers.pool import in_background

T = TypeVar("T")
INTERVAL = 0.05

_ends: dict[str, "WorkersEnd"] = {}  # on a worker, by the key of the fetcher's task
_exchanging = threading.Lock()


def relaying(cluster: Cluster, lake: Lake) -> tuple[ClusterExecutor, ClusterExecutor]:
    """The fetchers and the parsers."""
    return RelayedFetchers(cluster), RelayedParsers(cluster, lake)


class RelayedParsers(ClusterExecutor):
    """A call takes the files that it names with it, and brings back those that it writes."""

    def __init__(self, cluster: Cluster, lake: Lake) -> None:
        super().__init__(cluster, "extract_links", _call_with_files, spread=False)
        self.lake, self.cache = lake, cast(Path, cache_of(lake.root))

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        notes = self.lake.work.glob("*/*.json")  # what a parser looks up by the crawl's number
        call = Parcel.pack(self.cache, partial(function, *arguments), notes, with_named=True)
        result, error = super().run(dask_pools.run_parser, call).unpack(self.cache)
        if error:
            raise error
        return cast(T, result)


def _call_with_files(run: Callable[..., object], call: Parcel) -> Parcel:
    with scratch_cache(get_worker().local_directory) as cache:
        function = call.unpack(cache)
        before = _versions(cache)
        try:
            outcome: tuple[object, Exception | None] = run(function), None
        except CrawlError as error:  # a worker that died has left a note of the page that it was at
            outcome = None, error
        return Parcel.pack(cache, outcome, (path for path, _ in sorted(_versions(cache) - before)))


def _versions(cache: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in cache.rglob("[!.]*") if path.is_file()}


class RelayedFetchers(ClusterExecutor):
    """The fetcher has a copy of its spool, which the flow keeps in step with its own."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster, "fetch_batch", _fetch_in_copy, spread=True)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        while not self.cluster.workers:  # the task is tied to its worker, so Dask cannot wait for one
            time.sleep(INTERVAL)
            self.cluster.check()
        spool, key = Spool(cast(Path, arguments[0])), self.new_key()
        cache, worker = cast(Path, cache_of(spool.folder)), self.next_worker()
        call = Parcel.pack(cache, (function, *arguments), saved_hops(spool.folder.parent).glob("[!.]*"))
        task = self.cluster.client.submit(partial(_fetch_in_copy, key, call), key=key, workers=[worker])
        try:
            self._relay(spool, task, worker)
            return cast(T, self.result_of(task).unpack(cache))
        except BaseException:
            with suppress(Exception):  # the scheduler may be gone
                task.release()
            raise

    def _relay(self, spool: Spool, task: Any, worker: str) -> None:
        cache, heard_at = cast(Path, cache_of(spool.folder)), 0.0
        while not task.done():
            batches, waiting = spool.waiting_batches(), os.listdir(answers_folder(spool.folder.parent))  # noqa: PTH208
            message = Parcel.pack(cache, (heard_at, spool.signals(), waiting), batches)
            if reply := self._ask(worker, task.key, message):  # else the task has yet to start, or has just ended
                heard_at = reply.unpack(cache)
                for path in batches:
                    path.unlink()
            time.sleep(INTERVAL)

    def _ask(self, worker: str, key: str, message: Parcel) -> Parcel | None:
        cluster = self.cluster
        asked: Future[dict[str, Any]] = in_background(
            partial(cluster.client.run, _exchange, key, message, workers=[worker])
        )
        while not wait([asked], 0.5).done and worker in cluster.workers:
            pass
        if asked.done() and not asked.exception() and worker in asked.result():
            return cast(Parcel | None, asked.result()[worker])
        time.sleep(CONFIRMED_SECONDS)  # if it is alive, it has stopped by then
        raise resumable(f"The Dask worker {worker} is lost")


class WorkersEnd:
    def __init__(self, cache: Path, spool: Spool) -> None:
        self.cache, self.spool, self._sent_hops = cache, spool, set(saved_hops(spool.folder.parent).glob("*"))
        self._waiting = answers_folder(spool.folder.parent)
        for folder in (spool.folder, self._waiting):
            folder.mkdir(parents=True, exist_ok=True)
        spool.confirm(0.0)

    def receive(self, message: Parcel) -> None:
        """The flow confirms the last reply that it got. So a message that comes late cannot wake the fetcher."""
        heard_at, signals, waiting = message.unpack(self.cache)
        self.spool.set_signals(signals)
        self.spool.confirm(heard_at)
        for name in set(waiting).symmetric_difference(path.name for path in self._waiting.iterdir()):
            path = self._waiting / name  # empty, since the fetcher only counts them
            path.touch() if name in waiting else path.unlink()

    def send(self, value: object) -> Parcel:
        committed = self.spool.committed_files()
        hops = set(saved_hops(self.spool.folder.parent).glob("[!.]*")) - self._sent_hops if committed else set()
        parcel = Parcel.pack(self.cache, value, [*hops, *committed])
        self._sent_hops |= hops
        for path in committed:
            path.unlink()
        return parcel


def _fetch_in_copy(key: str, call: Parcel) -> Parcel:
    with scratch_cache(get_worker().local_directory) as cache:
        function, folder, *arguments = call.unpack(cache)
        _ends[key] = end = WorkersEnd(cache, Spool(folder))
        try:
            result = dask_pools.run_fetcher(function, folder, *arguments)
        finally:
            with _exchanging:
                del _ends[key]
        return end.send(result)


def _exchange(key: str, message: Parcel) -> Parcel | None:
    with _exchanging:
        if not (end := _ends.get(key)):
            return None
        end.receive(message)
        return end.send(time.time())
