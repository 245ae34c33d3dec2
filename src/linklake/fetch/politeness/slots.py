"""Lets only so many coroutines do something at once."""

from collections import deque
from typing import TypeVar

from linklake.fetch.politeness.scheduler import After, Coroutine, HostScheduler

T = TypeVar("T")


class Slots:
    def __init__(self, scheduler: HostScheduler, count: int) -> None:
        self.scheduler, self._free = scheduler, count
        self._waiting: deque[Coroutine[None]] = deque()

    def run(self, work: Coroutine[T]) -> Coroutine[T]:
        if self._free:
            self._free -= 1
        else:
            yield After(self._waiting)
        try:
            return (yield from work)
        finally:
            if self._waiting:
                self.scheduler.wake(self._waiting.popleft())
            else:
                self._free += 1
