"""Plain worker processes. Each dies alone, and never outlives its parent.

The standard and loky pools give up every running job when one worker is killed; here that would make the
other workers repeat requests.
"""

import fcntl
import os
import pickle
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
FETCHER, PARSER = "linklake.fetch.fetcher", "linklake.crawling.rows.extraction"  # the module that each kind preloads
# Few malloc arenas for a fetcher's many threads, an allocator for Arrow that gives memory back, and one core each.
ENVIRONMENT = {"MALLOC_ARENA_MAX": "2", "ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
# To give back each body's or tree's memory at once would cost a tenth of a parser's time, and half of a fetcher's.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_TRIM_THRESHOLD_": "8000000"}
PIPE_BYTES = 1_000_000  # so that a body passes in one step


class Executor(Protocol):
    """Calls a function in another process."""

    @property
    def size(self) -> int:
        """How many calls may run at once."""

    def run(self, function: Callable[..., T], *arguments: object) -> T: ...


class Channel(Protocol):
    """To a worker process, here or on another machine."""

    def send(self, message: object) -> None:
        """It does not fail: if the worker is gone, `receive` says so."""

    def receive(self) -> Any: ...

    def close(self) -> object: ...


class Channels(Protocol):
    @property
    def size(self) -> int:
        """How many are worth opening."""

    def open(self) -> Channel: ...


class PoolClosed(CrawlError):
    """The run is ending, so there is no point in trying again."""

    def __str__(self) -> str:
        return "The run was stopped."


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
        with suppress(BrokenPipeError):  # from a message that was not sent in full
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


class Worker:
    def __init__(self, module: str) -> None:
        self.process = start_child("linklake.workers.process", module, env=MALLOC)
        self._input, self._output = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        with suppress(AttributeError, OSError):  # only Linux has this, and it limits each user's share
            fcntl.fcntl(self._output, fcntl.F_SETPIPE_SZ, PIPE_BYTES)

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with suppress(BrokenPipeError, ValueError):  # it has died, or another thread has closed it
            self._input.write(data)
            self._input.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._output)
        except (EOFError, pickle.UnpicklingError):
            pass
        except ValueError:
            if not self._output.closed:
                raise
        raise WorkerDied(self.close())

    def close(self) -> int:
        return end_child(self.process)


_prestarted: dict[str, list[Worker]] = defaultdict(list)


def prestart(count: int, module: str) -> None:
    """Start workers for a pool that is yet to be made."""
    waiting = _prestarted[module]
    waiting += [Worker(module) for _ in range(count - len(waiting))]


class Pool:
    def __init__(self, size: int, module: str) -> None:
        prestart(1, module)
        self.size, self.module, self.closed = size, module, False
        self._idle = _prestarted.pop(module)
        self._workers, self._slots = [*self._idle], threading.Semaphore(size)

    def open(self) -> Worker:
        """A live worker for the caller alone. The pool's end is its end too."""
        while not self.closed:
            try:
                worker = self._idle.pop()
            except IndexError:
                self._workers.append(worker := Worker(self.module))
                if not self.closed:
                    return worker
            if not self.closed and worker.process.poll() is None:
                return worker
            worker.close()
        raise PoolClosed

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        with self._slots:
            worker = self.open()
            worker.send((function, arguments))
            try:
                result, error = worker.receive()
            except WorkerDied as death:
                raise PoolClosed if self.closed else death from None
            self._idle.append(worker)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        self.closed = True
        self.stop_workers()

    def stop_workers(self) -> None:
        """End the workers, to have their memory. A later job starts a new one."""
        workers = [*self._workers]
        for worker in workers:
            worker.process.kill()  # all first, so that they end together
        for worker in workers:
            worker.close()
