"""The last limit on a page that makes a parser hang, crash or exhaust memory: it costs a worker, and nothing else.

A parser in C cannot be interrupted, so the worker lets the kernel end it. While it is at a page it has a note of
which, and the job is run again without that page.
"""

import faulthandler
import os
import resource
import signal
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from linklake.workers.pool import Executor, WorkerDied

T = TypeVar("T")
SECONDS, SECONDS_PER_MB = 3, 2  # of processor time; real pages need a tenth of that
SLOW_PARSER = 10  # how much more BeautifulSoup and feedparser get
MEMORY = 1_500_000_000
KILLS = 3
GRACE = 3  # seconds
FATAL_SIGNALS = (signal.SIGPROF, signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL)
CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL)  # a library in Rust aborts when memory runs out


class Unreadable(Exception):
    """The message is the page's error."""


class NoteFailed(OSError):
    """The note could not be written, which is no fault of a page or of a user's function."""


class Timeout(BaseException):
    """Like KeyboardInterrupt, it passes every `except Exception`."""


def internal_error(error: BaseException) -> str:
    """The error of a page that met a bug of ours, with what a bug report needs."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "linklake" in Path(frame.filename).parts[-3:]] or frames
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return f"internal error: {type(error).__name__}{place}: {str(error)!a:.100}"


class ParseLimits:
    """For use in a worker process only."""

    def __init__(self, note: Path, skipped: Mapping[int, int]) -> None:
        """`skipped` has the steps that ended a worker, by number, each with the signal if there was one."""
        self.skipped, self.count = skipped, 0
        self.note = os.open(note, os.O_WRONLY | os.O_CREAT)

    def parse(self, size: int, parser: Callable[[], T]) -> T:
        """`size` is in bytes, and multiplied for a parser that is slower than the usual one."""
        seconds = SECONDS + SECONDS_PER_MB * size / 1e6
        self._begin_step()
        if self.skipped.get(self.count) in CRASHES:
            raise Unreadable(f"internal error: the parser crashed with {signal.Signals(self.skipped[self.count]).name}")
        if self.count in self.skipped:
            raise Unreadable(f"too complex: not parsed within the limit of {seconds:.0f} s")
        limits = resource.getrlimit(resource.RLIMIT_DATA)
        if limits[0] == resource.RLIM_INFINITY:
            _limit_memory(MEMORY + 20 * size, limits[1])
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            return parser()
        except (MemoryError, RecursionError) as error:
            raise Unreadable("too complex: not parsed within the limit on memory") from error
        except BaseException as error:  # a panic in a Rust library is no Exception
            raise Unreadable(internal_error(error)) from error
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            _limit_memory(*limits)
            self._note(0)

    def call(self, seconds: float, function: Callable[[], T]) -> T:
        """For a user's function, which may also hang while it waits. What it raises is passed on."""
        self._begin_step()
        if self.count in self.skipped:
            raise Unreadable(f"it ended its process, or hung for more than {seconds:g} s (see --extractor-timeout)")

        def interrupt(*_: object) -> None:
            raise Timeout(f"not done within {seconds:g} s (see --extractor-timeout)")

        signal.signal(signal.SIGALRM, interrupt)
        # If it catches that, or is stuck in C, faulthandler's own thread ends the worker.
        faulthandler.dump_traceback_later(seconds + GRACE, exit=True, file=_nowhere())
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            return function()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            faulthandler.cancel_dump_traceback_later()
            self._note(0)

    def _begin_step(self) -> None:
        self.count += 1
        self._note(0 if self.count in self.skipped else self.count)

    def _note(self, step: int) -> None:
        try:
            os.pwrite(self.note, b"%12d" % step, 0)
        except OSError as error:
            raise NoteFailed(*error.args) from error


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _limit_memory(soft: int, hard: int) -> None:
    with suppress(ValueError, OSError):  # macOS may refuse, which leaves the limit on time
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def run_limited(parsers: Executor, job: Callable[[ParseLimits], T], note: Path) -> T:
    skipped: dict[int, int] = {}
    killed_at: Counter[int] = Counter()
    while True:
        note.unlink(missing_ok=True)  # of an earlier worker
        try:
            return parsers.run(partial(_with_limits, job, note, skipped))
        except WorkerDied as death:
            page = int(note.read_bytes() or 0) if note.exists() else 0
            killed_at[page] += 1
            # The kernel's answer to a lack of memory is SIGKILL. That is the page's fault only if it keeps happening.
            ended_itself = death.status >= 0 or -death.status in FATAL_SIGNALS
            blamed = ended_itself or (-death.status == signal.SIGKILL and killed_at[page] >= KILLS)
            if blamed and page:
                skipped[page] = -death.status
            elif -death.status != signal.SIGKILL or killed_at[page] >= KILLS:
                raise


def _with_limits(job: Callable[[ParseLimits], T], note: Path, skipped: dict[int, int]) -> T:
    limits = ParseLimits(note, skipped)
    try:
        return job(limits)
    finally:
        os.close(limits.note)
        note.unlink(missing_ok=True)
