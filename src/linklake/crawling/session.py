"""A session: one run of a flow, with the lake to itself. It may work on several crawls, one after another."""

import math
import time
from collections.abc import Collection

from linklake.errors import resumable
from linklake.fetch.build_folder import BuildFolder
from linklake.fetch.http.access import Access
from linklake.fetch.politeness.hosts import HostStore
from linklake.lake import crawls
from linklake.lake.layout import Lake
from linklake.settings import Settings
from linklake.urls.normalize import host_of
from linklake.workers.pool import Channels, Executor
from linklake.workers.pools import WorkerPools


class Session:
    def __init__(
        self, lake: Lake, settings: Settings, pools: WorkerPools, access: Access, seeds: Collection[str]
    ) -> None:
        self.lake, self.settings, self.pools, self.credentials = lake, settings, pools, access.credentials
        self.access = access
        self.folder: BuildFolder | None = None  # it answers for its URLs, in the place of a server
        # Where pages are fetched and parsed: in those pools, unless there is a cluster.
        self.fetchers: Channels = pools.fetchers
        self.parsers: Executor = pools.parsers
        self.hosts = HostStore(lake)
        self.seed_hosts = set(map(host_of, seeds))
        crashed = any(crawl.stop_reason != "max_time" for crawl in crawls.unfinished(lake))
        # An earlier run may have made a request until then that it could not record.
        self.unseen_since = time.monotonic() if crashed else -math.inf
        self._deadline = math.inf
        self.network_is_down = False
        self.is_paused = False

    def start_clock(self) -> float:
        """--max-time counts from the first fetching, so that even a short run gets somewhere. Returns its end."""
        if self.settings.max_time is not None:
            self._deadline = min(self._deadline, time.monotonic() + self.settings.max_time)
        return self._deadline

    @property
    def stop_reason(self) -> str | None:
        """Why this run must pause, if it must."""
        return "network" if self.network_is_down else "max_time" if time.monotonic() >= self._deadline else None

    def require_network(self) -> None:
        if self.network_is_down:
            silence = f"No host has answered for {self.settings.patience:g} s"
            raise resumable(f"{silence}, so the network seems to be down, or else the only host")
