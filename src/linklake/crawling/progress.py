"""How far a crawl is. It is reported through logging, for whoever cares to show it."""

import logging
import time
from collections import deque
from datetime import timedelta

log = logging.getLogger("linklake")
WINDOW = 15.0  # seconds over which the speed is taken


class Progress:
    def __init__(self) -> None:
        self.level = self.done = self.queued = self.errors = 0
        self._history: deque[tuple[float, int]] = deque()

    @property
    def speed(self) -> float:
        if len(self._history) < 2:
            return 0.0
        (then, before), (now, after) = self._history[0], self._history[-1]
        return (after - before) / (now - then)

    @property
    def fraction(self) -> float:
        return self.done / max(1, self.done + self.queued)

    def advance(self, fetched: int, skipped: int, errors: int) -> None:
        self.done += fetched
        self.queued -= fetched + skipped
        self.errors += errors

    def report(self) -> None:
        now = time.monotonic()
        if self._history and now - self._history[-1][0] < 0.2:
            return
        self._history.append((now, self.done))
        while len(self._history) > 2 and now - self._history[0][0] > WINDOW:
            self._history.popleft()
        log.debug("%s", self, extra={"progress": self})

    def __str__(self) -> str:
        left = timedelta(seconds=round(self.queued / self.speed)) if self.speed else "?"
        return (
            f"level {self.level}: {self.done:,} done, {self.queued:,} queued, "
            f"{self.speed:,.1f} pages/s, {self.errors:,} errors, {left} left"
        )
