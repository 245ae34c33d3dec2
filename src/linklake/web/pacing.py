"""Decides when each request may go out.

An errand is a generator that yields the requests it wants made and is sent their replies. Errands wait in
their host's queue, and hosts in a heap ordered by their next allowed time (Mercator's back queues). Only a
request in flight holds a thread; all else happens on the thread that calls `step`, so nothing needs a lock.
"""

import heapq
import itertools
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from linklake.web.http import Reply, Request
from linklake.web.urls import host_of

T = TypeVar("T")
# Yielding a number instead of a request sleeps for that many seconds.
Errand = Generator[Request | float, Any, T]


class Postponed(Exception):
    """Raised in an errand whose request cannot be made in this batch. Its URL stays pending."""


@dataclass(slots=True)
class Gate:
    """Lets requests through to one host."""

    pause: float
    slots: int
    opens_at: float
    closed: bool = False  # for longer than anyone should wait
    in_flight: int = 0
    waiting: deque[tuple[Errand[None], Request]] = field(default_factory=deque)

    def hold(self, seconds: float) -> None:
        self.opens_at = max(self.opens_at, time.monotonic() + seconds)

    @property
    def wait(self) -> float:
        return max(0.0, self.opens_at - time.monotonic())

    @property
    def has_room(self) -> bool:
        return self.in_flight < (1 if self.pause else self.slots)


class Pacer:
    def __init__(
        self,
        get: Callable[[Request], Reply],
        gate_of: Callable[[str], Gate],
        threads: int,
        rate: float | None,
    ) -> None:
        self.get, self.gate_of, self.max_threads = get, gate_of, threads
        self.interval = 1 / rate if rate else 0.0
        self.next_slot = time.monotonic() + self.interval  # the batch before may just have used one
        self.errands = self.in_flight = self.threads = 0
        self._gates: list[tuple[float, int, Gate]] = []
        self._sleepers: list[tuple[float, int, Errand[None]]] = []
        self._tiebreak = itertools.count()
        self._outgoing: queue.SimpleQueue[tuple[Gate, Errand[None], Request] | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[tuple[Gate, Errand[None], Reply | Exception, float]]
        self._incoming = queue.SimpleQueue()

    def start(self, errand: Errand[None]) -> None:
        self.errands += 1
        self._resume(errand, None)

    def step(self, patience: float, sending: bool = True) -> None:
        """Send what is due, then wait at most `patience` seconds for one reply."""
        while self._sleepers and self._sleepers[0][0] <= time.monotonic():
            self._resume(heapq.heappop(self._sleepers)[2], None)
        wake = [time.monotonic() + patience, *(sleeper[0] for sleeper in self._sleepers[:1])]
        if sending and (due := self._send_due()):
            wake.append(due)
        try:
            gate, errand, reply, ended = self._incoming.get(timeout=max(0.0, min(wake) - time.monotonic()))
        except queue.Empty:
            return
        if isinstance(reply, Exception):
            raise reply
        self.in_flight -= 1
        gate.in_flight -= 1
        gate.opens_at = max(gate.opens_at, ended + gate.pause)
        if gate.waiting:
            self._line_up(gate)
        self._resume(errand, reply)
        while gate.closed and gate.waiting:
            self._resume(gate.waiting.popleft()[0], Postponed())

    def close(self) -> None:
        for _ in range(self.threads):
            self._outgoing.put(None)

    def _resume(self, errand: Errand[None], reply: Reply | Postponed | None) -> None:
        try:
            wish = errand.throw(reply) if isinstance(reply, Postponed) else errand.send(reply)
        except StopIteration:
            self.errands -= 1
            return
        if isinstance(wish, Request):
            gate = self.gate_of(host_of(wish.url))
            gate.waiting.append((errand, wish))
            self._line_up(gate)
        else:
            heapq.heappush(self._sleepers, (time.monotonic() + wish, next(self._tiebreak), errand))

    def _line_up(self, gate: Gate) -> None:
        heapq.heappush(self._gates, (gate.opens_at, next(self._tiebreak), gate))

    def _send_due(self) -> float | None:
        """Send every request that may go now, and return when the next one may."""
        while self._gates and self.in_flight < self.max_threads:
            now = time.monotonic()
            if self._gates[0][2].waiting and (due := max(self._gates[0][0], self.next_slot)) > now:
                return due
            gate = heapq.heappop(self._gates)[2]
            if not (gate.waiting and gate.has_room):
                continue  # the next reply from this host lines it up again
            if gate.opens_at <= now:
                self.next_slot = now + self.interval
                self._send(gate)
            if gate.waiting:
                self._line_up(gate)
        return None

    def _send(self, gate: Gate) -> None:
        gate.in_flight += 1
        self.in_flight += 1
        self._outgoing.put((gate, *gate.waiting.popleft()))
        if self.threads < self.in_flight:
            self.threads += 1
            threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        for gate, errand, request in iter(self._outgoing.get, None):
            try:
                self._incoming.put((gate, errand, self.get(request), time.monotonic()))
            except Exception as error:  # noqa: BLE001 - a failure of ours, which `step` raises
                self._incoming.put((gate, errand, error, 0.0))
