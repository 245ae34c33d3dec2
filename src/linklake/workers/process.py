"""The program that a pool's process runs: read a job, do it, write the result."""

import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import Any

from linklake.workers.imports import hide_modules


def listen(jobs: "queue.SimpleQueue[Any]") -> None:
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    except EOFError:  # the parent is gone
        pass
    except Exception:  # noqa: BLE001 - nobody else could report it
        traceback.print_exc()
    os._exit(1)


def main(preload: str) -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's print must not reach the results
    hide_modules("numpy", "pandas")
    importlib.import_module(preload)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=[jobs], daemon=True).start()
    while True:
        function, arguments = jobs.get()
        outcome: tuple[object, Exception | None]
        try:
            outcome = function(*arguments), None
        except Exception as error:  # noqa: BLE001 - the parent raises it
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            outcome = None, error
        results.write(pickle.dumps(outcome))
        results.flush()


if __name__ == "__main__":
    main(sys.argv[1])
