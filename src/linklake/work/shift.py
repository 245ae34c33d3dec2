"""A shift: one run of a flow, with the lake to itself. It may work on several crawls in turn."""

import math
import os
import time
from collections.abc import Iterable
from functools import cached_property

from linklake.lake import crawls
from linklake.lake.hostbook import HostBook
from linklake.lake.layout import Lake
from linklake.settings import Settings
from linklake.web.addresses import any_private
from linklake.web.urls import host_of
from linklake.work.crew import Crew


class Shift:
    def __init__(self, lake: Lake, settings: Settings, crew: Crew, typed_seeds: Iterable[str]) -> None:
        self.lake, self.settings, self.crew = lake, settings, crew
        self.id, self.hosts = os.urandom(8).hex(), HostBook(lake)
        self.trusted = set(map(host_of, typed_seeds))
        crashed = any(crawl.stop_reason != "max_time" for crawl in crawls.unfinished(lake))
        self._unseen_since = time.monotonic() if crashed else -math.inf
        self._deadline = math.inf

    @cached_property
    def guarded(self) -> bool:
        """Whoever types a private address means to crawl a private network."""
        return not (self.settings.allow_private or any_private(self.trusted, not self.crew.credentials.proxy))

    @property
    def unseen_for(self) -> float:
        """Seconds since an earlier run may have made a request that it could not record."""
        return time.monotonic() - self._unseen_since

    def start_clock(self) -> None:
        """--max-time counts from the first fetching, so that even a short run gets somewhere."""
        if self.settings.max_time is not None:
            self._deadline = min(self._deadline, time.monotonic() + self.settings.max_time)

    @property
    def time_is_up(self) -> bool:
        return time.monotonic() >= self._deadline
