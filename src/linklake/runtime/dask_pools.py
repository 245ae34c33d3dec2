"""The process pools of a Dask worker. They end when that worker does."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from distributed import get_worker, secede

from linklake.fetch.spool import Spool
from linklake.workers.pool import FETCHER, PARSER, Pool

T = TypeVar("T")
MOST_PROCESSES = 256  # they start as needed; it is the tasks on a worker that set their number
WATCH_INTERVAL = 0.2

_pools = cache(lambda module: Pool(MOST_PROCESSES, module))
_starting = threading.Lock()


def run_parser(function: Callable[..., T], *arguments: object) -> T:
    return _pool(PARSER).run(function, *arguments)


def run_fetcher(function: Callable[..., T], spool: Path, *arguments: object) -> T:
    worker, done = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]
    secede()  # type: ignore[no-untyped-call]  # frees the thread's slot for the tasks that parse
    threading.Thread(target=_stop_when_cancelled, args=(task, Spool(spool), done), daemon=True).start()
    try:
        return _pool(FETCHER).run(function, spool, *arguments)
    finally:
        done.set()


def _pool(module: str) -> Pool:
    with _starting:
        return _pools(module)


def _stop_when_cancelled(task: Any, spool: Spool, done: threading.Event) -> None:
    """When the flow is killed, Dask cancels its tasks, but cannot stop those that run."""
    while not done.wait(WATCH_INTERVAL):
        if task.state == "cancelled":
            with suppress(OSError):  # the next run has moved the spool, which stops it too
                spool.stop()
            return
