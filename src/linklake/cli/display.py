"""What a user sees while a flow runs: live progress on a terminal, and plain lines in a pipe."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from linklake.cli.output import printable, say
from linklake.crawling.progress import Progress, log
from linklake.errors import resumable
from linklake.workers.pool import WorkerDied

PIPE_INTERVAL = 10.0
GRACE = 2.0  # seconds for a tidy end after Ctrl-C. The lake is safe without one.


class PlainLines(logging.Handler):
    last_progress = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "progress"):
            if record.created - self.last_progress < PIPE_INTERVAL:
                return
            self.last_progress = record.created
        say(f"{time.strftime('%H:%M:%S')} {record.getMessage()}", file=sys.stderr)

    def finish(self) -> None:
        pass


class LiveBar(PlainLines):
    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        super().__init__()
        columns = (
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(None),
        )
        self.bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self.row = self.bar.add_task("starting", total=None)
        self.bar.start()

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(progress := getattr(record, "progress", None), Progress):
            total = progress.done + progress.queued + 1  # never full, which would stop the spinner
            self.bar.update(self.row, description=str(progress), completed=progress.done, total=total)
        else:
            self.bar.console.print(printable(record.getMessage()), markup=False, emoji=False, highlight=False)

    def finish(self) -> None:
        self.bar.stop()


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show progress, and make Ctrl-C and SIGTERM end the command soon, with a word on how to resume."""
    handler = LiveBar() if sys.stderr.isatty() else PlainLines()
    interrupted, leaving = threading.Event(), threading.Lock()

    def leave() -> None:
        with leaving:
            handler.finish()
            say("Interrupted. Nothing is lost: run the same command to resume.", file=sys.stderr)
            os._exit(130)

    def interrupt(*_: object) -> None:
        if not interrupted.is_set():
            interrupted.set()
            threading.Timer(GRACE, leave).start()
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    try:
        yield
    except (OSError, WorkerDied, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise resumable(error) from error
    finally:
        if interrupted.is_set():
            leave()
        log.removeHandler(handler)
        handler.finish()
