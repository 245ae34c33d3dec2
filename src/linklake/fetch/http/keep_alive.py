"""Decides which idle connections stay open.

A polite crawl visits its hosts in turn. With more hosts than room, closing the least recently used connection
would close each one just before its host's next turn. So, as in the LIRS cache policy, a connection replaces the
oldest one only if its own host was visited twice while that one sat idle. Hosts that take equal turns leave the
kept set as it is, and a host that is finished gives up its place to one that is not.
"""

import itertools
import resource
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

MAX_IDLE = 10_000  # each holds memory, and a local port
IDLE_SECONDS = 30  # by then most servers have closed it, or its host is finished
OTHER_FILES = 200  # pipes, a browser and the like
MAX_HISTORY = 100_000


def make_room(threads: int) -> tuple[int, int]:
    """How many connections can be in use, and how many idle, within this process's limit on open files."""
    limit = _raise_file_limit(MAX_IDLE + threads + OTHER_FILES)
    sockets = limit - min(OTHER_FILES, limit // 3)
    in_flight = min(threads, sockets - sockets // 8)  # a crawl of a few hosts should keep their connections
    return in_flight, min(MAX_IDLE, sockets - in_flight)


def _raise_file_limit(wanted: int) -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    while limit > soft:
        with suppress(ValueError, OSError):  # macOS refuses some limits that are below the hard one
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            soft = limit
        limit = limit * 3 // 4
    return soft


class Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)


class IdleConnections(Generic[C]):
    """At most `room` connections, by the server that they lead to. Safe to share between threads."""

    def __init__(self, room: int) -> None:
        self.room = room
        self._lock, self._turns = threading.Lock(), itertools.count()
        self._idle: dict[str, dict[int, C]] = {}  # by server, then by the turn in which it became idle
        self._order: OrderedDict[int, tuple[str, float]] = OrderedDict()  # the same turns: their servers and times
        self._refused: OrderedDict[str, int] = OrderedDict()  # the last turn of each server that found no room

    def take(self, server: str) -> C | None:
        """The newest connection to this server, which is the likeliest to be still open."""
        with self._lock:
            return self._remove(next(reversed(self._idle[server]))) if server in self._idle else None

    def put(self, server: str, connection: C) -> None:
        """Keep the connection, or close it."""
        with self._lock:
            now = time.monotonic()
            while self._order and next(iter(self._order.values()))[1] < now - IDLE_SECONDS:
                self._remove(next(iter(self._order))).close()
            turn, previous = next(self._turns), self._refused.pop(server, -1)
            if len(self._order) >= self.room and (oldest := next(iter(self._order), turn)) < previous:
                self._remove(oldest).close()
            if len(self._order) < self.room:
                self._order[turn] = server, now
                self._idle.setdefault(server, {})[turn] = connection
                return
            self._refused[server] = turn
            if len(self._refused) > MAX_HISTORY:
                self._refused.popitem(last=False)
        connection.close()

    def close(self) -> None:
        with self._lock:
            self.room = 0  # requests may still be in flight
            for turn in list(self._order):
                self._remove(turn).close()

    def _remove(self, turn: int) -> C:
        server, _ = self._order.pop(turn)
        connection = self._idle[server].pop(turn)
        if not self._idle[server]:
            del self._idle[server]
        return connection
