"""Decides when each request may go out.

A coroutine is a generator that yields the requests it wants made and is sent their replies. Coroutines wait in
their host's queue, and hosts in a heap ordered by their next allowed time (Mercator's back queues). The scheduler
does no I/O and reads no clock: its owner sets `now`, makes the requests, and passes on their replies.
"""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from linklake.fetch.calls import Call
from linklake.fetch.http.client import HttpRequest
from linklake.urls.normalize import host_of

T = TypeVar("T")


class After(NamedTuple):
    """Waits among these, until another coroutine wakes it."""

    waiting: deque[Any]


# Yielding a number sleeps for that many seconds.
Coroutine = Generator[Call | After | float, Any, T]


class HostClosed(Exception):
    """Raised in a coroutine that waits for a host which has been given up meanwhile."""


@dataclass(slots=True)
class Server:
    """Hosts that share a limit. A request takes a slot, which is free again `pause` after its reply."""

    free_slots: int
    pause: float
    blocked: list["HostQueue"] = field(default_factory=list)


@dataclass(slots=True)
class HostQueue:
    """The requests that wait for one host, and when the next may go."""

    pause: float
    slots: int
    opens_at: float
    servers: tuple[Server, ...] = ()
    closed: bool = False  # for longer than anyone should wait
    in_flight: int = 0
    waiting: list[tuple[Coroutine[None], Call]] = field(default_factory=list)

    @property
    def is_ready(self) -> bool:
        return bool(self.waiting) and self.in_flight < (1 if self.pause else self.slots)


class InFlight(NamedTuple):
    coroutine: Coroutine[None]
    call: Call
    host: str
    queue: HostQueue | None = None  # None for a call that the host does not see
    servers: tuple[Server, ...] = ()


class HostScheduler:
    def __init__(self, queue_of: Callable[[str], HostQueue], max_in_flight: int, rate: float | None, now: float):
        self.queue_of, self.max_in_flight, self.now = queue_of, max_in_flight, now
        self.interval = 1 / rate if rate else 0.0
        self.next_slot = now + self.interval  # the run before may just have used one
        self.in_flight: dict[int, InFlight] = {}  # by number
        self._hosts: list[tuple[float, int, HostQueue]] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._unpaced: deque[InFlight] = deque()
        self._claims: dict[Hashable, deque[Coroutine[None]]] = {}  # each with those that wait for it
        self._numbers = itertools.count()

    @property
    def next_due(self) -> float:
        """When `take_due` may have more, unless a reply comes first."""
        has_room = self._hosts and len(self.in_flight) < self.max_in_flight
        request = max(self._hosts[0][0], self.next_slot) if has_room else math.inf
        return min(request, self._timers[0][0] if self._timers else math.inf)

    def start(self, coroutine: Coroutine[None]) -> None:
        self._resume(coroutine, None)

    def take_due(self) -> Iterator[tuple[int, InFlight]]:
        """All that may be sent now, each with the number by which to `finish` or `repeat` it."""
        while self._timers and self._timers[0][0] <= self.now:
            heapq.heappop(self._timers)[2]()
        while len(self.in_flight) < self.max_in_flight and (sent := self._next_request() or self._next_unpaced()):
            self.in_flight[number := next(self._numbers)] = sent
            yield number, sent

    def finish(self, number: int, reply: object) -> None:
        sent = self._release(number, self.now)
        self._resume(sent.coroutine, reply)
        while sent.queue and sent.queue.closed and sent.queue.waiting:
            self._resume(sent.queue.waiting.pop(0)[0], HostClosed())

    def repeat(self, number: int, ends_by: float) -> None:
        """For a call whose answer is lost."""
        sent = self._release(number, ends_by)
        self._enqueue(sent.coroutine, sent.call)

    @contextmanager
    def claim(self, key: Hashable) -> Iterator[None]:
        """For work that one coroutine does for all, such as reading a robots.txt. The others wait in `until_free`."""
        self._claims[key] = deque()
        try:
            yield
        finally:
            for coroutine in self._claims.pop(key):
                self.wake(coroutine)

    def wake(self, coroutine: Coroutine[None]) -> None:
        self._call_at(self.now, partial(self._resume, coroutine, None))

    def is_claimed(self, key: Hashable) -> bool:
        return key in self._claims

    def until_free(self, key: Hashable) -> Coroutine[None]:
        while self.is_claimed(key):
            yield After(self._claims[key])

    def _resume(self, coroutine: Coroutine[None], value: object) -> None:
        try:
            yielded = coroutine.throw(value) if isinstance(value, HostClosed) else coroutine.send(value)
        except StopIteration:
            return
        if isinstance(yielded, After):
            yielded.waiting.append(coroutine)
        elif isinstance(yielded, int | float):
            self._call_at(self.now + yielded, partial(self._resume, coroutine, None))
        else:
            self._enqueue(coroutine, yielded)

    def _enqueue(self, coroutine: Coroutine[None], call: Call) -> None:
        if isinstance(call, HttpRequest):
            (queue := self.queue_of(host_of(call.url))).waiting.append((coroutine, call))
            self._push(queue)
        else:
            self._unpaced.append(InFlight(coroutine, call, host_of(call.url)))

    def _next_unpaced(self) -> InFlight | None:
        return self._unpaced.popleft() if self._unpaced else None

    def _next_request(self) -> InFlight | None:
        sent = None
        while self._hosts and not sent:
            opens_at, _, queue = self._hosts[0]
            if queue.is_ready and max(opens_at, self.next_slot) > self.now:
                break
            heapq.heappop(self._hosts)
            if not queue.is_ready:
                pass  # its next reply or request pushes it again
            elif queue.opens_at > self.now:
                self._push(queue)
            elif full := next((server for server in queue.servers if not server.free_slots), None):
                full.blocked.append(queue)
            else:
                sent = self._take_first(queue)
            for server in queue.servers:
                self._unblock(server)
        return sent

    def _take_first(self, queue: HostQueue) -> InFlight:
        coroutine, request = queue.waiting.pop(0)
        queue.in_flight += 1
        for server in queue.servers:
            server.free_slots -= 1
        self.next_slot = self.now + self.interval
        self._push(queue)
        return InFlight(coroutine, request, host_of(request.url), queue, queue.servers)

    def _release(self, number: int, ended: float) -> InFlight:
        sent = self.in_flight.pop(number)
        if queue := sent.queue:
            queue.in_flight -= 1
            queue.opens_at = max(queue.opens_at, ended + queue.pause)
            self._push(queue)
        for server in sent.servers:
            self._call_at(ended + server.pause, partial(self._free_slot, server))
        return sent

    def _free_slot(self, server: Server) -> None:
        server.free_slots += 1
        self._unblock(server)

    def _unblock(self, server: Server) -> None:
        while server.free_slots and server.blocked:
            if self._push(server.blocked.pop(0)):
                return

    def _push(self, queue: HostQueue) -> bool:
        if queue.is_ready:
            heapq.heappush(self._hosts, (queue.opens_at, next(self._numbers), queue))
        return queue.is_ready

    def _call_at(self, moment: float, function: Callable[[], None]) -> None:
        heapq.heappush(self._timers, (moment, next(self._numbers), function))
