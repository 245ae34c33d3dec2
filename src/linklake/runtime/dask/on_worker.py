"""The processes of a Dask worker. They end when that worker does."""

import asyncio
import pickle
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from distributed import get_worker

from linklake.errors import CrawlError
from linklake.runtime.dask.parcels import Parcel, scratch_cache
from linklake.workers.pool import FETCHER, PARSER, Pool, Worker, in_background

T = TypeVar("T")
MOST_PROCESSES = 256  # they start as needed; it is the tasks on a worker that set their number
HEARTBEAT = 1.0  # seconds after which `receive` returns without a message
ABANDONED_SECONDS = 30.0  # without a call of `receive`, after which the flow must be gone
MOST_BYTES = 8_000_000  # that `receive` returns at once

_parsers = cache(lambda: Pool(MOST_PROCESSES, PARSER))
_starting = threading.Lock()
_fetchers: dict[str, "WorkersFetcher"] = {}  # by the key of its channel


def run_parser(function: Callable[..., T], *arguments: object) -> T:
    with _starting:
        pool = _parsers()
    return pool.run(function, *arguments)


def run_parser_with_files(call: Parcel) -> Parcel:
    """Without a shared disk, it works in a folder of its own, and what it writes there travels back."""
    with scratch_cache(get_worker().local_directory) as folder:
        function = call.unpack(folder)
        before = _versions(folder)
        try:
            outcome: tuple[object, Exception | None] = run_parser(function), None
        except CrawlError as error:  # a worker that died has left a note of the page that it was at
            outcome = None, error
        return Parcel.pack(folder, outcome, (path for path, _ in sorted(_versions(folder) - before)))


def _versions(folder: Path) -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in folder.rglob("[!.]*") if path.is_file()}


class WorkersFetcher:
    """Lives on the Dask worker's event loop, which also runs the four functions below."""

    def __init__(self, key: str) -> None:
        self.key, self.worker, self.loop = key, Worker(FETCHER), asyncio.get_running_loop()
        self.messages: asyncio.Queue[bytes] = asyncio.Queue()
        self.timer = self.loop.call_later(ABANDONED_SECONDS, close_fetcher, key)
        in_background(self._pass_on)

    def _pass_on(self) -> None:
        message = None
        while not isinstance(message, Exception):
            try:
                message = self.worker.receive()
            except Exception as error:  # noqa: BLE001 - the flow raises it
                message = error
            self.loop.call_soon_threadsafe(self.messages.put_nowait, pickle.dumps(message))


async def open_fetcher(key: str) -> None:
    _fetchers[key] = WorkersFetcher(key)


async def send(key: str, messages: bytes) -> None:
    for message in pickle.loads(messages):
        await asyncio.to_thread(_fetchers[key].worker.send, message)


async def receive(key: str) -> list[bytes]:
    (fetcher := _fetchers[key]).timer.cancel()
    fetcher.timer = fetcher.loop.call_later(ABANDONED_SECONDS, close_fetcher, key)
    try:
        messages = [await asyncio.wait_for(fetcher.messages.get(), HEARTBEAT)]
    except TimeoutError:
        return []
    while not fetcher.messages.empty() and sum(map(len, messages)) < MOST_BYTES:
        messages.append(fetcher.messages.get_nowait())
    return messages


def close_fetcher(key: str) -> None:
    if fetcher := _fetchers.pop(key, None):
        fetcher.worker.close()
