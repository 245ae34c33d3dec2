"""Decides when each request may go out.

A coroutine is a generator that yields the requests it wants made and is sent their replies. Coroutines wait in
their host's queue, and hosts in a heap ordered by their next allowed time (Mercator's back queues). All of this
happens on one thread, so nothing needs a lock.
"""

import heapq
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from linklake.fetch.http import HttpRequest
from linklake.urls.normalize import host_of

T = TypeVar("T")


class Lookup(NamedTuple):
    """Asks for a host's address. The host does not see it, so it counts against no limit."""

    host: str


# Yielding a number instead of a request sleeps for that many seconds.
Coroutine = Generator[HttpRequest | Lookup | float, Any, T]


class HostClosed(Exception):
    """Raised in a coroutine that waits for a host which has been given up meanwhile."""


@dataclass(slots=True, weakref_slot=True)
class Server:
    """Hosts that share a limit. A request takes a slot, which is free again `pause` after its reply."""

    free_slots: int
    pause: float
    blocked: deque["HostQueue"] = field(default_factory=deque)


@dataclass(slots=True)
class HostQueue:
    """The requests that wait for one host, and when the next may go."""

    pause: float
    slots: int
    opens_at: float
    servers: tuple[Server, ...] = ()
    closed: bool = False  # for longer than anyone should wait
    in_flight: int = 0
    waiting: deque[tuple[Coroutine[None], HttpRequest]] = field(default_factory=deque)

    @property
    def is_ready(self) -> bool:
        return bool(self.waiting) and self.in_flight < (1 if self.pause else self.slots)


class InFlight(NamedTuple):
    request: HttpRequest | Lookup
    coroutine: Coroutine[None]
    queue: HostQueue | None = None
    servers: tuple[Server, ...] = ()


class HostScheduler:
    def __init__(
        self,
        queue_of: Callable[[str], HostQueue],
        send: Callable[[InFlight], None],
        max_in_flight: int,
        rate: float | None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.queue_of, self.send, self.max_in_flight, self.clock = queue_of, send, max_in_flight, clock
        self.interval = 1 / rate if rate else 0.0
        self.next_slot = clock() + self.interval  # the fetcher before may just have used one
        self.in_flight = 0
        self._hosts: list[tuple[float, int, HostQueue]] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._lookups: deque[InFlight] = deque()
        self._tiebreak = itertools.count()

    def start(self, coroutine: Coroutine[None]) -> None:
        self._resume(coroutine, None)

    def send_due(self) -> float:
        """Send all that may go now. Returns the seconds until more may, unless a reply comes first."""
        while self._timers and self._timers[0][0] <= self.clock():
            heapq.heappop(self._timers)[2]()
        due = self._send_requests()
        while self._lookups and self.in_flight < self.max_in_flight:
            self._send(self._lookups.popleft())
        return max(0.0, min(due, self._timers[0][0] if self._timers else math.inf) - self.clock())

    def finish(self, sent: InFlight, reply: object, ended: float) -> None:
        self.in_flight -= 1
        if queue := sent.queue:
            queue.in_flight -= 1
            queue.opens_at = max(queue.opens_at, ended + queue.pause)
            self._push(queue)
        for server in sent.servers:
            self._call_at(ended + server.pause, partial(self._free_slot, server))
        self._resume(sent.coroutine, reply)
        while queue and queue.closed and queue.waiting:
            self._resume(queue.waiting.popleft()[0], HostClosed())

    def _resume(self, coroutine: Coroutine[None], value: object) -> None:
        try:
            yielded = coroutine.throw(value) if isinstance(value, HostClosed) else coroutine.send(value)
        except StopIteration:
            return
        if isinstance(yielded, HttpRequest):
            queue = self.queue_of(host_of(yielded.url))
            queue.waiting.append((coroutine, yielded))
            self._push(queue)
        elif isinstance(yielded, Lookup):
            self._lookups.append(InFlight(yielded, coroutine))
        else:
            self._call_at(self.clock() + yielded, partial(self._resume, coroutine, None))

    def _send_requests(self) -> float:
        while self._hosts and self.in_flight < self.max_in_flight:
            now, (opens_at, _, queue) = self.clock(), self._hosts[0]
            if queue.is_ready and (due := max(opens_at, self.next_slot)) > now:
                return due
            heapq.heappop(self._hosts)
            if not queue.is_ready:
                pass  # its next reply or request pushes it again
            elif queue.opens_at > now:
                self._push(queue)
            elif full := next((server for server in queue.servers if not server.free_slots), None):
                full.blocked.append(queue)
            else:
                self._send_next(queue, now)
            for server in queue.servers:
                self._unblock(server)
        return math.inf

    def _send_next(self, queue: HostQueue, now: float) -> None:
        coroutine, request = queue.waiting.popleft()
        queue.in_flight += 1
        for server in queue.servers:
            server.free_slots -= 1
        self.next_slot = now + self.interval
        self._send(InFlight(request, coroutine, queue, queue.servers))
        self._push(queue)

    def _send(self, sent: InFlight) -> None:
        self.in_flight += 1
        self.send(sent)

    def _free_slot(self, server: Server) -> None:
        server.free_slots += 1
        self._unblock(server)

    def _unblock(self, server: Server) -> None:
        while server.free_slots and server.blocked:
            if self._push(server.blocked.popleft()):
                return

    def _push(self, queue: HostQueue) -> bool:
        if queue.is_ready:
            heapq.heappush(self._hosts, (queue.opens_at, next(self._tiebreak), queue))
        return queue.is_ready

    def _call_at(self, moment: float, function: Callable[[], None]) -> None:
        heapq.heappush(self._timers, (moment, next(self._tiebreak), function))
