"""How far a crawl is. It is reported through logging, for whoever cares to show it."""

import logging
import math
import time
from collections import Counter, deque
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # every command imports this module
    from linklake.fetch.politeness.pauses import Politeness

log = logging.getLogger("linklake")
WINDOW = 15.0  # seconds over which the speed is taken


class Remainder(NamedTuple):
    """What is left of the URLs that are known so far."""

    urls: int = 0  # that the budgets cover
    slowest_host: str | None = None
    host_seconds: float = 0.0  # that its URLs and pauses take


def time_left(urls: int, by_host: Counter[str], politeness: "Politeness") -> Remainder:
    """`by_host` may count more than those `urls`, which the page budget covers."""

    def seconds(host: str) -> float:
        state, settings = politeness.states[host], politeness.settings
        return by_host[host] * (state.pause(settings) + state.latency) / settings.per_host

    if not (urls and (slowest := max(by_host, key=seconds, default=None))):
        return Remainder()
    return Remainder(urls, slowest, seconds(slowest) * min(1, urls / by_host.total()))


class Progress:
    def __init__(self, max_pages: int | None = None) -> None:
        self.name, self.done, self.errors = "level 0", 0, 0
        self.max_pages = max_pages or math.inf
        self.deadline = math.inf  # of --max-time
        self.step: tuple[str, float] | None = ("seed", time.monotonic())  # before and after the levels, with its start
        self._total, self._remainder = 0, Remainder()
        self._history: deque[tuple[float, int]] = deque()

    @property
    def queued(self) -> int:
        return int(max(0, min(self._total, self.max_pages) - self.done))

    @property
    def speed(self) -> float:
        if len(self._history) < 2:
            return 0.0
        (then, before), (now, after) = self._history[0], self._history[-1]
        return (after - before) / (now - then)

    @property
    def fraction(self) -> float:
        return self.done / max(1, self.done + self.queued)

    def expect(self, stored: int, remainder: Remainder) -> None:
        self.step, self._total, self._remainder = None, stored + remainder.urls, remainder

    def begin(self, step: str) -> None:
        self.step = step, time.monotonic()

    def report(self) -> None:
        self._history.append((now := time.monotonic(), self.done))
        while len(self._history) > 2 and now - self._history[0][0] > WINDOW:
            self._history.popleft()
        log.debug("%s", self, extra={"progress": self})

    def __str__(self) -> str:
        if self.step:
            return f"{self.step[0]}: {self.done:,} pages, working for {_clock(time.monotonic() - self.step[1])}"
        return (
            f"{self.name}: {self.done:,} done, {self.queued:,} queued, "
            f"{self.speed:,.1f} pages/s, {self.errors:,} errors, {self._time_left()}"
        )

    def _time_left(self) -> str:
        if self.queued and not self.speed:
            return "? left"
        for_all, for_host = self.queued / (self.speed or 1), self._remainder.host_seconds if self.queued else 0
        if (until_pause := self.deadline - time.monotonic()) < max(for_all, for_host):
            return f"{_clock(max(0, until_pause))} left until --max-time"
        if for_host and for_host >= for_all / 2:  # the other hosts' share of the speed ends with them
            return f"{_clock(max(for_all, for_host))} left for {self._remainder.slowest_host}"
        return f"{_clock(for_all)} left"


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
