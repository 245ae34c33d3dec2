"""The crew of a Dask worker."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from distributed import get_worker, secede

from linklake.credentials import Credentials
from linklake.lake.spool import Spool
from linklake.work.crew import FETCHER, PARSER, Crew, T
from linklake.work.pool import Pool

MOST_PROCESSES = 256  # they start as needed; it is the tasks on a worker that set their number
WATCH_INTERVAL = 0.2

_pool = cache(lambda module: Pool(MOST_PROCESSES, module))
_starting = threading.Lock()


class Outpost(Crew):
    """Travels with a task, and uses the processes of whichever worker it lands on. They end when that worker does."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials

    def fetch(self, function: Callable[[Path, Credentials], T], batch: Path) -> T:
        worker, done = get_worker(), threading.Event()
        task = worker.state.tasks[worker.get_current_task()]
        if task.state == "executing":  # and not a retry, which has seceded already
            secede()  # type: ignore[no-untyped-call]  # frees the thread's slot for the tasks that parse
        threading.Thread(target=_watch, args=(task, Spool(batch), done), daemon=True).start()
        try:
            return self._run(FETCHER, function, batch, self.credentials)
        finally:
            done.set()

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        return self._run(PARSER, function, *arguments)

    def _run(self, module: str, function: Callable[..., T], *arguments: object) -> T:
        with _starting:
            pool = _pool(module)
        return pool.run(function, *arguments)


def _watch(task: Any, spool: Spool, done: threading.Event) -> None:
    """When the flow is killed, Dask cancels its tasks, but cannot stop those that run."""
    while not done.wait(WATCH_INTERVAL):
        if task.state == "cancelled":
            with suppress(OSError):  # the next run has moved the batch, which stops it too
                spool.stop.touch()
            return
