"""Stops a flow when its run is cancelled: at once on the main thread, and on any other at its next check."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from prefect import State
from prefect.exceptions import TerminationSignal

from linklake.errors import CrawlError
from linklake.workers.pool import in_background

WAKE = signal.SIGURG  # ignored by default, so one that comes late does no harm
GRACE = 3.0  # seconds for a tidy end


class Interrupt(BaseException):
    """Like KeyboardInterrupt, it passes every `except Exception`."""


class RunCancelled(CrawlError):
    """Also for a run that was suspended, or paused for longer than its timeout."""

    def __init__(self, state: State) -> None:
        how = "suspended" if state.is_paused() else "not resumed in time" if state.is_failed() else "cancelled"
        super().__init__(f"The run was {how} in Prefect. Nothing is lost: run it again to resume.")


def is_from_signal(error: BaseException | None) -> bool:
    """DuckDB drops what a signal's handler raises in a query, and raises a RuntimeError of its own."""
    while isinstance(error, Exception):
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            return True
        error = error.__context__
    return isinstance(error, KeyboardInterrupt | TerminationSignal | Interrupt)


class Cancellation:
    """Made on the flow's thread. `last_resorts` are called if that has not stopped some seconds after a request."""

    def __init__(self) -> None:
        self.state: State | None = None  # the one that asks for the end
        self._saw_ctrl_c = False
        self.last_resorts: list[Callable[[], None]] = []
        self._thread, self._ended = threading.get_ident(), threading.Event()
        self._on_main_thread = threading.current_thread() is threading.main_thread()

    def request(self, state: State) -> None:
        """The flow's own thread asks only when it is stopping already, so it gets some time for that."""
        if not self.state:
            self.state = state
            in_background(self._insist, GRACE if threading.get_ident() == self._thread else 0)

    def check(self) -> None:
        if self.state:
            raise Interrupt

    @contextmanager
    def scope(self) -> Iterator[None]:
        """A request ends the block with RunCancelled."""
        try:
            with ExitStack() as stack:
                if self._on_main_thread:
                    self._handle_signals(stack)
                stack.callback(self._ended.set)
                yield
        except (Exception, Interrupt) as error:
            if self.state:
                self._ended.set()  # the interrupt may have come during the first call
                raise RunCancelled(self.state) from None
            if is_from_signal(error):
                raise KeyboardInterrupt() if self._saw_ctrl_c else TerminationSignal(signal.SIGTERM) from None
            raise

    def _handle_signals(self, stack: ExitStack) -> None:
        """SIGTERM's handler is left as it is: Prefect takes a worker's cancel for a crash under any other."""
        for number in (WAKE, signal.SIGTERM, signal.SIGINT):
            stack.callback(signal.signal, number, signal.getsignal(number) or signal.SIG_DFL)
        signal.signal(WAKE, self._on_wake)
        if callable(on_ctrl_c := signal.getsignal(signal.SIGINT)):
            signal.signal(signal.SIGINT, partial(self._on_ctrl_c, on_ctrl_c))

    def _on_ctrl_c(self, handler: Callable[..., object], *arguments: object) -> None:
        self._saw_ctrl_c = True
        handler(*arguments)

    def _on_wake(self, *_: object) -> None:
        # A Prefect worker sends SIGTERM for the same cancel. Whichever comes second must not break the cleanup.
        if self.state and not self._ended.is_set() and not is_from_signal(sys.exception()):
            signal.signal(signal.SIGTERM, lambda *_: None)
            raise Interrupt

    def _insist(self, delay: float) -> None:
        """Again and again, since a library or a finalizer may drop the exception."""
        self._ended.wait(delay)
        while not self._ended.is_set():
            if self._on_main_thread:
                signal.pthread_kill(self._thread, WAKE)  # only a signal also ends a query or a wait
            for stop in () if self._ended.wait(GRACE) else self.last_resorts:
                stop()
