"""What is known of each host. The lake keeps its pause and its robots.txt, so that they outlast a run."""

import math
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from linklake.fetch.robots.rules import Robots
from linklake.frontier.request import GoodPage
from linklake.lake.checksums import from_json, to_json
from linklake.lake.layout import Lake
from linklake.settings import Settings
from linklake.urls.normalize import host_of

LEAST_FILES, HOSTS_PER_FILE = 10, 100  # the files are merged once there are more than these allow
HOSTS_AT_ONCE = 5_000
LONG_WAIT = 5.0  # seconds; a shorter one is over before another run can start


@dataclass(slots=True)
class HostState:
    opens_at: float = -math.inf  # by the monotonic clock, when it may be asked again
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    failures: dict[str, int] = field(default_factory=dict)  # by origin: URLs in a row that got no answer
    answered: tuple[str, ...] = ()  # the origins that have, in this crawl
    given_up: dict[str, str] = field(default_factory=dict)  # by origin: why
    raised_pause: float = 0.0  # after a 429 or 503
    latency: float = 0.0  # seconds, as a moving average
    waited: dict[str, float] = field(default_factory=dict)  # by cause and origin: seconds of --patience that are used
    good_pages: dict[str, list[GoodPage]] = field(default_factory=dict)  # by origin: this crawl's latest few
    sample: dict[str, list[GoodPage]] = field(default_factory=dict)  # by origin: a few of the last crawl's
    cookieless: tuple[str, ...] = ()  # its first pages that set no cookie, when they were last asked

    @property
    def crawl_delay(self) -> float:
        return max((robots.crawl_delay for robots in self.robots.values()), default=0.0)

    def note_answer(self, origin: str) -> None:
        if origin not in self.answered:
            self.answered += (origin,)

    def pause(self, settings: Settings) -> float:
        return max(settings.delay, min(self.crawl_delay, settings.max_crawl_delay), self.raised_pause)


class HostStore:
    def __init__(self, lake: Lake) -> None:
        self.folder, self.storage = lake.hosts, lake.storage
        self.states: defaultdict[str, HostState] = defaultdict(HostState)
        self._is_used = False
        self._files = self.storage.list(self.folder, ".json")
        for path in self._files:
            with suppress(ValueError, KeyError):  # cut short by a power failure; robots.txt will be read again
                entry = from_json(self.storage.get(path))
                age = max(0.0, time.time() - entry["at"])  # the clock may have been set back
                for host, stored in entry["hosts"].items():
                    _restore(self.states[host], stored, time.monotonic() - age)

    def of(self, origin: str) -> HostState:
        return self.states[host_of(f"{origin}/")]

    def sitemaps(self) -> dict[str, list[str]]:
        """By origin, those that its robots.txt names."""
        return {origin: robots.sitemaps for state in self.states.values() for origin, robots in state.robots.items()}

    def save(self, hosts: Collection[str]) -> None:
        self._is_used = True
        if hosts:
            self._write(hosts)
        if any(self.states[host].opens_at > time.monotonic() + LONG_WAIT for host in hosts):
            self.storage.flush(wait=False)
        if len(self._files) > LEAST_FILES + len(self.states) / HOSTS_PER_FILE:
            self._compact()

    def close(self) -> None:
        if self._is_used:
            with suppress(OSError):  # on a full disk, the files that are there will do
                self._compact()

    def _compact(self) -> None:
        """Leave as few files as memory allows, with every pause that still runs."""
        for state in self.states.values():
            state.waited = {key: seconds for key, seconds in state.waited.items() if seconds}
        replaced, hosts = [*self._files], [*self.states]
        for start in range(0, len(hosts) or 1, HOSTS_AT_ONCE):
            self._write(hosts[start : start + HOSTS_AT_ONCE])
        self.storage.delete(replaced)
        del self._files[: len(replaced)]

    def _write(self, hosts: Collection[str]) -> None:
        stored = {host: _stored(self.states[host]) for host in hosts}
        entry = {"hosts": {host: kept for host, kept in stored.items() if any(kept.values())}, "at": time.time()}
        self.storage.put(path := self.folder / f"{time.time_ns()}.json", to_json(entry))
        self._files.append(path)


def _stored(state: HostState) -> dict[str, Any]:
    """A wait is in seconds, since the next run may have another clock. Failures hold for one run only."""
    return {
        "wait": max(0.0, state.opens_at - time.monotonic()),
        "robots": {origin: asdict(robots) for origin, robots in state.robots.items() if robots.is_usable(robots.agent)},
        "raised_pause": state.raised_pause,
        "waited": state.waited,
        "cookieless": state.cookieless,
    }


def _restore(state: HostState, stored: dict[str, Any], written_at: float) -> None:
    state.opens_at, state.raised_pause = max(state.opens_at, written_at + stored["wait"]), stored.get("raised_pause", 0)
    state.waited |= stored.get("waited", {})
    state.cookieless = tuple(stored.get("cookieless", ()))
    for origin, robots in stored["robots"].items():
        state.robots[origin] = Robots(
            **{each.name: robots[each.name] for each in fields(Robots) if each.name in robots}
        )
