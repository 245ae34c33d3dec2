"""Each host's pause and robots.txt, kept by the lake so that they outlast a fetcher and a run."""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace

from linklake.fetch.hosts import HostState
from linklake.lake.layout import Lake
from linklake.urls.normalize import host_of

LEAST_FILES, HOSTS_PER_FILE = 10, 100  # the files are merged once there are more than these allow
LEAST_RESTART = 1.0  # seconds from a kill to the next run's first request
LONG_WAIT = 5.0  # seconds; a shorter one is over before another run can start


class HostStore:
    """Lives in the flow's process, so all its times are by one clock."""

    def __init__(self, lake: Lake) -> None:
        self.folder, self.storage = lake.hosts, lake.storage
        self.states: dict[str, HostState] = {}
        self.opens_at: dict[str, float] = {}
        self._changed = False
        self._files = self.storage.list(self.folder, ".json")
        for path in self._files:
            with suppress(ValueError):  # cut short by a power failure; robots.txt will be read again
                entry = json.loads(self.storage.get(path) or b"")
                states = {host: HostState.from_json(state) for host, state in entry["hosts"].items()}
                self._merge(states, min(entry["at"], time.time()))  # the clock may have been set back

    def update(self, updates: Mapping[str, HostState], usual_pause: float, at: float) -> None:
        """Take in a fetcher's updates. The usual pause needs no record: a run after a crash waits it anyway."""
        self._merge(updates, at)
        self._changed = True
        usual = usual_pause + min(usual_pause, LEAST_RESTART)
        notable = {host: new for host, new in updates.items() if new.robots or new.raised_pause or new.wait > usual}
        if notable:
            self._write(notable, at)
        if any(new.wait > LONG_WAIT for new in notable.values()):
            self.storage.flush(wait=False)
        if len(self._files) > LEAST_FILES + len(self.states) / HOSTS_PER_FILE:
            self._compact()

    def note_answered(self, origins: Iterable[str]) -> None:
        """For a crawl that is resumed."""
        for origin in origins:
            self.states.setdefault(host_of(f"{origin}/"), HostState()).answered[origin] = True

    def current(self, hosts: Iterable[str]) -> dict[str, HostState]:
        now = time.time()
        waits = {host: max(0.0, self.opens_at.get(host, 0.0) - now) for host in hosts}
        return {host: replace(self.states.get(host) or HostState(), wait=wait) for host, wait in waits.items()}

    def sitemaps(self, origin: str) -> list[str] | None:
        """Those that the origin's robots.txt names; None if it has not been read."""
        robots = self.states.get(host_of(f"{origin}/"), HostState()).robots.get(origin)
        return [url for url in robots.sitemaps if url != f"{origin}/robots.txt"] if robots else None

    def close(self) -> None:
        if self._changed:
            with suppress(OSError):  # on a full disk, the files that are there will do
                self._compact()

    def _compact(self) -> None:
        """Leave one file, with every pause that still runs."""
        self._write(self.current(list(self.states)), time.time())
        *replaced, newest = self._files
        self.storage.delete(replaced)
        self._files = [newest]

    def _merge(self, updates: Mapping[str, HostState], at: float) -> None:
        for host, state in updates.items():
            self.states.setdefault(host, HostState()).update(state)
            self.opens_at[host] = max(self.opens_at.get(host, 0.0), at + state.wait)

    def _write(self, states: Mapping[str, HostState], at: float) -> None:
        hosts = {}
        for host, state in states.items():
            # Failures hold for one run only.
            robots = {o: r for o, r in state.robots.items() if not r.failure and r.is_current(r.agent)}
            if robots or state.wait or state.raised_pause:
                hosts[host] = asdict(HostState(state.wait, robots, raised_pause=state.raised_pause))
        self.storage.put(
            path := self.folder / f"{time.time_ns()}.json", json.dumps({"at": at, "hosts": hosts}).encode()
        )
        self._files.append(path)
