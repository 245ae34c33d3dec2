"""Decides when each request may go out.

A coroutine is a generator that yields the requests it wants made and is sent their replies. Coroutines wait in
their host's queue, and hosts in a heap ordered by their next allowed time (Mercator's back queues). Only a
request in flight holds a thread; all else happens on the thread that calls `step`, so nothing needs a lock.
"""

import heapq
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from linklake.fetch.http import HttpRequest, Reply
from linklake.urls.normalize import host_of

T = TypeVar("T")
# Yielding a number instead of a request sleeps for that many seconds.
Coroutine = Generator[HttpRequest | float, Any, T]


class Postponed(Exception):
    """Raised in a coroutine whose request cannot be made in this batch. Its URL stays pending."""


@dataclass(slots=True)
class HostQueue:
    """The requests that wait for one host, and when the next may go."""

    pause: float
    slots: int
    opens_at: float
    closed: bool = False  # for longer than anyone should wait
    in_flight: int = 0
    waiting: deque[tuple[Coroutine[None], HttpRequest]] = field(default_factory=deque)

    def hold(self, seconds: float) -> None:
        self.opens_at = max(self.opens_at, time.monotonic() + seconds)

    @property
    def wait(self) -> float:
        return max(0.0, self.opens_at - time.monotonic())

    @property
    def has_room(self) -> bool:
        return self.in_flight < (1 if self.pause else self.slots)


class HostScheduler:
    def __init__(
        self,
        get: Callable[[HttpRequest], Reply],
        queue_of: Callable[[str], HostQueue],
        threads: int,
        rate: float | None,
    ) -> None:
        self.get, self.queue_of, self.max_threads = get, queue_of, threads
        self.interval = 1 / rate if rate else 0.0
        self.next_slot = time.monotonic() + self.interval  # the batch before may just have used one
        self.coroutines = self.in_flight = self.threads = 0
        self._heap: list[tuple[float, int, HostQueue]] = []
        self._sleepers: list[tuple[float, int, Coroutine[None]]] = []
        self._tiebreak = itertools.count()
        self._outgoing: SimpleQueue[tuple[HostQueue, Coroutine[None], HttpRequest] | None] = SimpleQueue()
        self._incoming: SimpleQueue[tuple[HostQueue, Coroutine[None], Reply | Exception, float]]
        self._incoming = SimpleQueue()

    def start(self, coroutine: Coroutine[None]) -> None:
        self.coroutines += 1
        self._resume(coroutine, None)

    def step(self, timeout: float, sending: bool = True) -> None:
        """Send what is due, then wait at most `timeout` seconds for one reply."""
        while self._sleepers and self._sleepers[0][0] <= time.monotonic():
            self._resume(heapq.heappop(self._sleepers)[2], None)
        wake = [time.monotonic() + timeout, *(sleeper[0] for sleeper in self._sleepers[:1])]
        if sending and (due := self._send_due()):
            wake.append(due)
        try:
            queue, coroutine, reply, ended = self._incoming.get(timeout=max(0.0, min(wake) - time.monotonic()))
        except Empty:
            return
        if isinstance(reply, Exception):
            raise reply
        self.in_flight -= 1
        queue.in_flight -= 1
        queue.opens_at = max(queue.opens_at, ended + queue.pause)
        if queue.waiting:
            self._push(queue)
        self._resume(coroutine, reply)
        while queue.closed and queue.waiting:
            self._resume(queue.waiting.popleft()[0], Postponed())

    def close(self) -> None:
        for _ in range(self.threads):
            self._outgoing.put(None)

    def _resume(self, coroutine: Coroutine[None], reply: Reply | Postponed | None) -> None:
        try:
            yielded = coroutine.throw(reply) if isinstance(reply, Postponed) else coroutine.send(reply)
        except StopIteration:
            self.coroutines -= 1
            return
        if isinstance(yielded, HttpRequest):
            queue = self.queue_of(host_of(yielded.url))
            queue.waiting.append((coroutine, yielded))
            self._push(queue)
        else:
            heapq.heappush(self._sleepers, (time.monotonic() + yielded, next(self._tiebreak), coroutine))

    def _push(self, queue: HostQueue) -> None:
        heapq.heappush(self._heap, (queue.opens_at, next(self._tiebreak), queue))

    def _send_due(self) -> float | None:
        """Send every request that may go now, and return when the next one may."""
        while self._heap and self.in_flight < self.max_threads:
            now = time.monotonic()
            if self._heap[0][2].waiting and (due := max(self._heap[0][0], self.next_slot)) > now:
                return due
            queue = heapq.heappop(self._heap)[2]
            if not (queue.waiting and queue.has_room):
                continue  # the next reply from this host pushes it again
            if queue.opens_at <= now:
                self.next_slot = now + self.interval
                self._send(queue)
            if queue.waiting:
                self._push(queue)
        return None

    def _send(self, queue: HostQueue) -> None:
        queue.in_flight += 1
        self.in_flight += 1
        self._outgoing.put((queue, *queue.waiting.popleft()))
        if self.threads < self.in_flight:
            self.threads += 1
            threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        for queue, coroutine, request in iter(self._outgoing.get, None):
            try:
                self._incoming.put((queue, coroutine, self.get(request), time.monotonic()))
            except Exception as error:  # noqa: BLE001 - a failure of ours, which `step` raises
                self._incoming.put((queue, coroutine, error, 0.0))
