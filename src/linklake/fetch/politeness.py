"""Each host's pause, and the limits that it shares with others."""

import time
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from weakref import WeakValueDictionary

from linklake.fetch.answers import RequestRecord
from linklake.fetch.hosts import HostState
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.retry_after import retry_after
from linklake.fetch.robots import Robots
from linklake.fetch.scheduler import Coroutine, HostQueue, Lookup, Server
from linklake.frontier.rules import Refusal
from linklake.settings import Settings
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, origin_of

MAX_RETRY_AFTER = 600
FIRST_BACK_OFF, MAX_BACK_OFF = 0.5, 60
THROTTLING = (429, 503)
SINK_RATE = 0.01  # a raised pause sinks by 1% after the first good reply, by 2% after the second, and so on
UNPROVEN_RAISE = 2.0  # seconds; the most that stays of a raise which did not help
POLL = 0.02
FORGET_AFTER = 60  # seconds; the flow keeps an idle host's state


@dataclass(slots=True)
class Host:
    state: HostState
    queue: HostQueue
    good_replies: int = 0  # since it last throttled


class Politeness:
    """`fetchers` share the limit on an address. `unseen_for` is as in FetcherSetup."""

    def __init__(
        self,
        settings: Settings,
        record: Callable[[RequestRecord], None],
        unseen_for: float,
        fetchers: int,
        is_direct: Callable[[str], bool],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.settings, self.record, self.clock = settings, record, clock
        self.fetchers, self.is_direct = fetchers, is_direct
        self.hosts: dict[str, Host] = {}
        self.urgent = False  # a host has asked for a long wait, which should be on disk at once
        self.unknown: set[str] = set()  # hosts whose state the flow is to send
        self._unseen_since = clock() - unseen_for
        self._updates: dict[str, HostState] = {}
        self._servers: WeakValueDictionary[tuple[str, str], Server] = WeakValueDictionary()

    def add_hosts(self, states: Mapping[str, HostState]) -> None:
        for name, state in states.items():
            if name not in self.hosts:
                pause = state.pause(self.settings)
                opens_at = max(self.clock() + state.wait, self._unseen_since + pause)
                self.hosts[name] = Host(state, HostQueue(pause, self.settings.per_host, opens_at))

    def load(self, name: str) -> Coroutine[None]:
        """Before the first request to a host that came without its state, as by a redirect of robots.txt."""
        if name not in self.hosts:
            self.unknown.add(name)
        while name not in self.hosts:
            yield POLL

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.add_hosts({name: HostState()})
        return self.hosts[name]

    def queue(self, name: str) -> HostQueue:
        return self.host(name).queue

    def take_updates(self, busy: Container[str]) -> dict[str, HostState]:
        """What has changed since the last call. Hosts that have long been idle are forgotten."""
        now = self.clock()
        for name, host in list(self.hosts.items()):
            queue = host.queue
            if queue.in_flight:  # if the fetcher ends here, the reply may still be on its way
                self._update(name).wait = queue.pause + min(queue.pause, self.settings.timeout)
            elif queue.opens_at < now - FORGET_AFTER and not (queue.waiting or name in busy or name in self._updates):
                del self.hosts[name]
        updates, self._updates, self.urgent = self._updates, {}, False
        for name, update in updates.items():
            host = self.hosts[name]
            update.wait = max(update.wait, host.queue.opens_at - now)
            update.raised_pause, update.latency = host.state.raised_pause, host.state.latency
        return updates

    def host_refusal(self, url: str) -> Refusal | None:
        """Why the URL's host is not to be asked at all, if so."""
        host = self.host(host_of(url))
        if why := host.state.given_up.get(origin_of(url)):
            return "host_down", why
        return self._long_wait(host)

    def set_robots(self, origin: str, robots: Robots) -> None:
        name = host_of(f"{origin}/")
        self.host(name).state.robots[origin] = self._update(name).robots[origin] = robots
        self._adjust_pause(self.hosts[name])

    def back_off(self, name: str, failures: int) -> None:
        """Before a retry. The whole host waits."""
        host = self.host(name)
        self._hold(host, min(MAX_BACK_OFF, FIRST_BACK_OFF * 2 ** (failures - 1)) + host.queue.pause)

    def limit_raise(self, name: str, before: float) -> None:
        """A longer pause did not help, so the fault may be that one URL's. `before` is the raised pause before it."""
        host = self.host(name)
        kept = max(before, min(max(1.5 * before, FIRST_BACK_OFF), self.settings.delay + UNPROVEN_RAISE))
        host.state.raised_pause = min(host.state.raised_pause, kept)
        self._adjust_pause(host)

    def note(self, origin: str, failures: int | None = None, answered: bool = False, given_up: str = "") -> None:
        """Change what is known of an origin, here and in the next update for the flow."""
        name = host_of(f"{origin}/")
        for state in (self.host(name).state, self._update(name)):
            state.failures |= {} if failures is None else {origin: failures}
            state.answered |= {origin: True} if answered else {}
            state.given_up |= {origin: given_up} if given_up else {}

    def ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        """Make one request, when the host's pause allows."""
        yield from self._find_servers(name := host_of(request.url))
        host = self.host(name)
        pause = host.queue.pause
        reply: Reply = yield request
        self._update(name)
        if not reply.private:
            started, pause = int(reply.fetched_at * 1e6), min(pause, host.queue.pause)
            self.record(RequestRecord(request.url, name, purpose, started, reply.elapsed_ms, reply.status, pause))
        host.state.latency += (reply.elapsed_ms / 1000 - host.state.latency) / (4 if host.state.latency else 1)
        if (reply.transient or reply.status == 403) and (asked := retry_after(reply.headers)):
            reply.transient = self.urgent = True
            self._hold(host, asked)
        elif reply.status in THROTTLING:
            host.state.raised_pause = min(MAX_BACK_OFF, max(host.state.raised_pause, 2 * pause, FIRST_BACK_OFF))
            host.good_replies = 0
            self._adjust_pause(host)
        elif host.state.raised_pause and reply.status:
            host.good_replies += 1
            sunk = host.state.raised_pause * (1 - SINK_RATE * host.good_replies)
            host.state.raised_pause = sunk if sunk > max(self.settings.delay, 0.01) else 0.0
            self._adjust_pause(host)
        return reply

    def _find_servers(self, name: str) -> Coroutine[None]:
        """A domain's hosts all have one fetcher. Those on one address need not."""
        if not self.settings.delay or self.queue(name).servers:
            return
        limits = {("domain", domain_of(name)): self.settings.per_server}
        if self.is_direct(name) and (address := (yield Lookup(name))):
            limits["address", address] = self.settings.per_server // self.fetchers
        servers = (self._servers.setdefault(key, Server(limit, self.settings.delay)) for key, limit in limits.items())
        self.queue(name).servers = tuple(servers)

    def _adjust_pause(self, host: Host) -> None:
        if (pause := host.state.pause(self.settings)) > host.queue.pause:
            self._hold(host, pause)
            self.urgent = True
        host.queue.pause = pause

    def _hold(self, host: Host, seconds: float) -> None:
        host.queue.opens_at = max(host.queue.opens_at, self.clock() + seconds)

    def _long_wait(self, host: Host) -> Refusal | None:
        queue = host.queue
        queue.closed = queue.opens_at - self.clock() > max(MAX_RETRY_AFTER, 2 * queue.pause + MAX_BACK_OFF)
        if queue.closed:
            return "host_down", f"Retry-After: the host asks for longer than the limit of {MAX_RETRY_AFTER} s"
        return None

    def _update(self, name: str) -> HostState:
        if name not in self._updates:
            self._updates[name] = HostState()
        return self._updates[name]
