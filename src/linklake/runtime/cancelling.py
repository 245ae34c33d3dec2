"""Stops a flow's thread when its run is cancelled, whatever that thread is doing."""

import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from prefect.exceptions import TerminationSignal

from linklake.errors import CrawlError

WAKE = signal.SIGURG  # ignored by default, so one that comes late does no harm
GRACE = 3.0  # seconds for a tidy end


class Interrupt(BaseException):
    """Like KeyboardInterrupt, it passes every `except Exception`."""


class RunCancelled(CrawlError):
    def __str__(self) -> str:
        return "The run was cancelled in Prefect. Nothing is lost: run it again to resume."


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
        self.requested = self._saw_ctrl_c = False
        self.last_resorts: list[Callable[[], None]] = []
        self._thread, self._ended, self._lock = threading.get_ident(), threading.Event(), threading.RLock()
        self._on_main_thread = threading.current_thread() is threading.main_thread()

    def request(self) -> None:
        """Called from another thread."""
        with self._lock:
            if self.requested or self._ended.is_set():
                return
            self.requested = True
            if self._on_main_thread:
                signal.pthread_kill(self._thread, WAKE)  # only a signal also ends a query or a wait
            else:
                # Never withdrawn: on Python 3.11 that makes every later traced call hang, as under a debugger.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(Interrupt))
        threading.Thread(target=self._insist, daemon=True).start()

    def check(self) -> None:
        if self.requested:
            raise Interrupt

    @contextmanager
    def scope(self) -> Iterator[None]:
        """A request ends the block with RunCancelled."""
        try:
            with ExitStack() as stack:
                if self._on_main_thread:
                    self._handle_signals(stack)
                stack.callback(self._end)
                yield
        except (Exception, Interrupt) as error:
            if self.requested:
                self._end()  # the interrupt may have come during the first call
                raise RunCancelled from None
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
        if self.requested and not self._ended.is_set() and not is_from_signal(sys.exception()):
            signal.signal(signal.SIGTERM, lambda *_: None)
            raise Interrupt

    def _insist(self) -> None:
        while not self._ended.wait(GRACE):
            for stop in self.last_resorts:
                stop()
            if self._on_main_thread:
                signal.pthread_kill(self._thread, WAKE)  # a library or a finalizer may have dropped the exception

    def _end(self) -> None:
        with self._lock:
            self._ended.set()
