"""The threads on which requests wait for the network."""

import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue

from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.scheduler import InFlight, Lookup
from linklake.urls.addresses import address_of
from linklake.workers.queues import TimedQueue


class RequestThreads:
    """They start as they are needed."""

    def __init__(self, get: Callable[[HttpRequest], Reply]) -> None:
        self.get, self.count, self.busy = get, 0, 0
        self._outgoing: SimpleQueue[InFlight | None] = SimpleQueue()
        self._incoming: TimedQueue[tuple[InFlight, object, float]] = TimedQueue()

    def send(self, sent: InFlight) -> None:
        self.busy += 1
        self._outgoing.put(sent)
        if self.count < self.busy:
            self.count += 1
            threading.Thread(target=self._serve, daemon=True).start()

    def next_reply(self, timeout: float) -> tuple[InFlight, object, float] | None:
        """What was sent, its reply, and when that ended."""
        try:
            sent, reply, ended = self._incoming.get(timeout=timeout)
        except Empty:
            return None
        if isinstance(reply, Exception):
            raise reply
        self.busy -= 1
        return sent, reply, ended

    def close(self) -> None:
        for _ in range(self.count):
            self._outgoing.put(None)

    def _serve(self) -> None:
        for sent in iter(self._outgoing.get, None):
            self._incoming.put((sent, self._answer(sent), time.monotonic()))  # a variable would keep the body alive

    def _answer(self, sent: InFlight) -> object:
        try:
            return address_of(sent.request.host) if isinstance(sent.request, Lookup) else self.get(sent.request)
        except Exception as error:  # noqa: BLE001 - a failure of ours, which `next_reply` raises
            return error
