"""Each host's pause and robots.txt, kept by the lake so that they outlast a fetcher and a run."""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace

from linklake.fetch.hosts import HostState
from linklake.lake.layout import Lake, write_text
from linklake.urls.normalize import host_of


class HostStore:
    """Lives in the flow's process, so all its times are by one clock."""

    def __init__(self, lake: Lake) -> None:
        self.folder = lake.hosts
        self.folder.mkdir(exist_ok=True)
        self.states: dict[str, HostState] = {}
        self.opens_at: dict[str, float] = {}
        self._changed = False
        for path in sorted(self.folder.glob("*.json")):
            try:
                entry = json.loads(path.read_bytes())
            except ValueError:  # cut short by a power failure; robots.txt will be read again
                continue
            self._merge({host: HostState.from_json(state) for host, state in entry["hosts"].items()}, entry["at"])

    def update(self, updates: Mapping[str, HostState], usual_pause: float, at: float) -> None:
        """Take in a fetcher's updates. The usual pause needs no record: a run after a crash waits it anyway."""
        self._merge(updates, at)
        self._changed = True
        notable = [
            host for host, new in updates.items() if new.robots or new.raised_pause or new.wait > 2 * usual_pause
        ]
        if notable:
            self._write({host: updates[host] for host in notable}, at)

    def current(self, hosts: Iterable[str]) -> dict[str, HostState]:
        now = time.time()
        known = (host for host in hosts if host in self.states)
        return {host: replace(self.states[host], wait=max(0.0, self.opens_at[host] - now)) for host in known}

    def sitemaps(self, origin: str) -> list[str] | None:
        """Those that the origin's robots.txt names; None if it has not been read."""
        robots = self.states.get(host_of(f"{origin}/"), HostState()).robots.get(origin)
        return [url for url in robots.sitemaps if url != f"{origin}/robots.txt"] if robots else None

    def close(self) -> None:
        """Leave one file, with every pause that still runs."""
        if not self._changed:
            return
        with suppress(OSError):  # on a full disk, the files that are there will do
            replaced = list(self.folder.glob("*.json"))
            self._write(self.current(self.states), time.time())
            for path in replaced:
                path.unlink()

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
        write_text(self.folder / f"{time.time_ns()}.json", json.dumps({"at": at, "hosts": hosts}))
