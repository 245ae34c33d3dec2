"""A queue for one reader who waits with a timeout.

The standard ones will not do. A SimpleQueue waits for ever if its timeout runs out just as the wait begins, and a
signal inside a Queue's method can leave it locked.
"""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from queue import Empty
from typing import Generic, TypeVar

T = TypeVar("T")


class TimedQueue(Generic[T]):
    def __init__(self) -> None:
        self._items: deque[T] = deque()
        self._arrival = threading.Lock()  # released for each item

    def put(self, item: T) -> None:
        self._items.append(item)
        with suppress(RuntimeError):  # it is released already
            self._arrival.release()

    def get(self, timeout: float = math.inf) -> T:
        """Raises Empty once the time is up."""
        deadline = time.monotonic() + timeout
        while not self._items:
            if not self._arrival.acquire(timeout=min(max(0.0, deadline - time.monotonic()), threading.TIMEOUT_MAX)):
                raise Empty
        return self._items.popleft()
