"""Plain worker processes. Each runs one job at a time, dies alone, and never outlives its parent.

The standard and loky pools give up every running job when one worker is killed; here that would make the
other workers repeat requests.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, Protocol, TypeVar, cast

from linklake.errors import CrawlError

T = TypeVar("T")
FETCHER, PARSER = "linklake.fetch.fetcher", "linklake.crawling.extraction"  # the module that each kind preloads
# Few malloc arenas for a fetcher's many threads, and an allocator for Arrow that gives memory back.
ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# A fetcher gives each body's memory back at once. For a parser's trees, that would cost a tenth of its time.
MALLOC = {
    FETCHER: {"MALLOC_MMAP_THRESHOLD_": "100000"},
    PARSER: {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_TRIM_THRESHOLD_": "24000000"},
}


class Executor(Protocol):
    """Calls a function in another process."""

    @property
    def size(self) -> int:
        """How many calls may run at once."""

    def run(self, function: Callable[..., T], *arguments: object) -> T: ...


class PoolClosed(CrawlError):
    """The run is ending, so there is no point in trying again."""


class WorkerDied(CrawlError):
    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status

    def __str__(self) -> str:
        return f"A worker process died with status {self.status}."


def start_child(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """The child's standard input closes when we end, however we end. Its own group shields it from Ctrl-C."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    environment = ENVIRONMENT | options.pop("env", {}) | dict(os.environ)
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0, **options)


def end_child(child: "subprocess.Popen[bytes]") -> int:
    """Kill it, close our ends of its pipes, and return its exit status."""
    child.kill()
    status = child.wait()
    for pipe in filter(None, (child.stdin, child.stdout)):
        with suppress(BrokenPipeError):  # from a job that was not sent in full
            pipe.close()
    return status


def in_background(function: Callable[..., T], *arguments: object) -> Future[T]:
    """On a thread that, unlike an executor's, does not keep the program from ending."""
    future: Future[T] = Future()

    def call() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:  # noqa: BLE001 - the future raises it
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


_prestarted: "dict[str, list[subprocess.Popen[bytes]]]" = defaultdict(list)


def _start_worker(preload: str) -> "subprocess.Popen[bytes]":
    return start_child("linklake.workers.process", preload, env=MALLOC.get(preload, {}))


def prestart(count: int, preload: str) -> None:
    """Start workers for a pool that is yet to be made."""
    waiting = _prestarted[preload]
    waiting += [_start_worker(preload) for _ in range(count - len(waiting))]


class Pool:
    def __init__(self, size: int, preload: str) -> None:
        prestart(1, preload)
        self.size, self.preload, self.closed, self.workers = size, preload, False, _prestarted.pop(preload)
        self._lock = threading.Lock()
        self.idle: queue.LifoQueue[subprocess.Popen[bytes] | None] = queue.LifoQueue()
        for worker in [None] * (size - len(self.workers)) + self.workers:  # None: started when it is needed
            self.idle.put(worker)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        worker = self.idle.get()
        try:
            worker = self._ready(worker)
            result, error = self._exchange(worker, (function, arguments))
        finally:
            self.idle.put(worker)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        self.closed = True
        self.stop_workers()

    def stop_workers(self) -> None:
        """End the workers, to have their memory. A later job starts a new one."""
        with self._lock:
            workers, self.workers = self.workers, []
        for worker in workers:
            worker.kill()  # all first, so that they end together
        for worker in workers:
            end_child(worker)

    def _ready(self, worker: "subprocess.Popen[bytes] | None") -> "subprocess.Popen[bytes]":
        """This worker if it is alive, or else a new one."""
        with self._lock:
            if self.closed:
                raise PoolClosed("The run was stopped.")
            if worker and worker in self.workers:
                if worker.poll() is None:
                    return worker
                self.workers.remove(worker)
                end_child(worker)
            self.workers.append(worker := _start_worker(self.preload))
            return worker

    def _exchange(self, worker: "subprocess.Popen[bytes]", job: object) -> Any:
        jobs, results = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
        try:
            jobs.write(pickle.dumps(job))
            jobs.flush()
            return pickle.load(results)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            pass
        except ValueError:
            if not jobs.closed:  # else another thread has stopped the worker
                raise
        status = end_child(worker)
        raise PoolClosed("The run was stopped.") if self.closed else WorkerDied(status)
