"""The program of a worker process. It reads pickled messages from standard input, and ends when that closes."""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from linklake.workers.imports import hide_modules


def read_messages() -> Iterator[Any]:
    try:
        while True:
            yield pickle.load(sys.stdin.buffer)
    except EOFError:  # the parent is gone
        pass
    except Exception:  # noqa: BLE001 - nobody else could report it
        traceback.print_exc()
    os._exit(1)


def run_jobs(messages: Iterator[Any], send: Callable[[object], None]) -> None:
    """One at a time, while another thread waits for the next message, or for the parent's end."""
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=lambda: any(map(jobs.put, messages)), daemon=True).start()
    while True:
        function, arguments = jobs.get()
        try:
            send((function(*arguments), None))
        except Exception as error:  # noqa: BLE001 - the parent raises it
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            send((None, error))


def main(module: str) -> None:
    """If the module has a function `serve`, that takes the place of `run_jobs`."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's print must not reach the results

    def send(message: object) -> None:
        results.write(pickle.dumps(message))  # a buffered file's write is whole among threads
        results.flush()

    hide_modules("numpy", "pandas")
    serve = getattr(importlib.import_module(module), "serve", run_jobs)
    gc.freeze()  # so that no collection goes through the libraries again
    with suppress(BrokenPipeError):  # the parent is gone
        serve(read_messages(), send)
    os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
