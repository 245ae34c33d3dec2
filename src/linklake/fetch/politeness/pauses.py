"""Each host's pause, and the limits that it shares with others."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from linklake.fetch.answers import Record, RequestRecord
from linklake.fetch.calls import Lookup
from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.politeness.budget import REFUSAL, RequestBudget
from linklake.fetch.politeness.hosts import HostState
from linklake.fetch.politeness.retry_after import retry_after
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed, HostQueue, HostScheduler, Server
from linklake.fetch.robots.rules import Robots
from linklake.frontier.rules import Refusal
from linklake.settings import Settings
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, origin_of

MAX_RETRY_AFTER = 600
FIRST_BACK_OFF, MAX_BACK_OFF = 0.5, 60
THROTTLING = (429, 503)
SINK_RATE = 0.01  # a raised pause sinks by 1% after the first good reply, by 2% after the second, and so on
UNPROVEN_RAISE = 2.0  # seconds; the most that stays of a raise which did not help
TESTS = ("probe", "control")  # purposes of requests that keep intervals of their own, so a 503 raises no pause
LEAST_RESTART = 1.0  # seconds from a kill to the next run's first request


@dataclass(slots=True)
class Host:
    state: HostState
    queue: HostQueue
    good_replies: int = 0  # since it last throttled


class Politeness:
    """`unseen_since` is the last moment at which an earlier run may have made a request that it could not record."""

    def __init__(
        self,
        settings: Settings,
        states: defaultdict[str, HostState],
        is_direct: Callable[[str], bool],
        unseen_since: float,
        now: float,
        budget: RequestBudget | None = None,
    ) -> None:
        self.budget = budget or RequestBudget()
        self.settings, self.states, self.is_direct, self.unseen_since = settings, states, is_direct, unseen_since
        self.scheduler = HostScheduler(lambda name: self.host(name).queue, settings.threads, settings.rate, now)
        self.records: list[Record] = []  # that are not stored yet
        self.urgent = False  # a host has asked for a long wait, which should be on disk at once
        self._hosts: dict[str, Host] = {}
        self._changed: set[str] = set()  # hosts with a new robots.txt, more of their patience used, or the like
        self._delayed: set[str] = set()  # hosts that open later than their state says
        self._servers: defaultdict[tuple[str, str], Server] = defaultdict(
            lambda: Server(settings.per_server, settings.delay)
        )

    @property
    def now(self) -> float:
        return self.scheduler.now

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            pause = (state := self.states[name]).pause(self.settings)
            opens_at = max(self.now, state.opens_at, self.unseen_since + pause)
            self._hosts[name] = Host(state, HostQueue(pause, self.settings.per_host, opens_at))
        return self._hosts[name]

    def state_of(self, origin: str) -> HostState:
        return self.states[host_of(f"{origin}/")]

    def reply_ends_by(self, name: str) -> float:
        """For a request whose reply will not be seen."""
        return self.now + min(self.host(name).queue.pause, self.settings.timeout)

    def take_unsaved(self) -> set[str]:
        """The hosts whose state must go to disk. The usual pause need not: a run after a crash waits it anyway."""
        usual_end = self.now + self.settings.delay + min(self.settings.delay, LEAST_RESTART)
        unsaved, self._changed, self.urgent = self._changed, set(), False
        for name in self._delayed.union(sent.host for sent in self.scheduler.in_flight.values() if sent.queue):
            state, queue = self.states[name], self.host(name).queue
            state.opens_at = max(queue.opens_at, self.reply_ends_by(name) + queue.pause if queue.in_flight else 0)
            if state.raised_pause or state.opens_at > usual_end:
                unsaved.add(name)
        self._delayed = set()
        return unsaved

    def host_refusal(self, url: str) -> Refusal | None:
        """Why the URL's host is not to be asked at all, if so."""
        host = self.host(host_of(url))
        if why := host.state.given_up.get(origin_of(url)):
            return "host_down", why
        if self.budget.is_spent(host_of(url)):
            return REFUSAL
        host.queue.closed = host.queue.opens_at - self.now > max(MAX_RETRY_AFTER, 2 * host.queue.pause + MAX_BACK_OFF)
        if host.queue.closed:
            return "host_down", f"Retry-After: the host asks for longer than the limit of {MAX_RETRY_AFTER} s"
        return None

    def set_robots(self, origin: str, robots: Robots) -> None:
        self.host(name := host_of(f"{origin}/")).state.robots[origin] = robots
        self._changed.add(name)
        self._adjust_pause(name)

    def back_off(self, name: str, failures: int, at_least: float = 0.0) -> None:
        """Before a retry. The whole host waits."""
        seconds = min(MAX_BACK_OFF, max(at_least, FIRST_BACK_OFF * 2 ** (failures - 1)))
        self._hold(name, seconds + self.host(name).queue.pause)

    def limit_raise(self, name: str, before: float) -> None:
        """A longer pause did not help, so the fault may be that one URL's. `before` is the raised pause before it."""
        kept = max(before, min(max(1.5 * before, FIRST_BACK_OFF), self.settings.delay + UNPROVEN_RAISE))
        self.states[name].raised_pause = min(self.states[name].raised_pause, kept)
        self._adjust_pause(name)

    def waited(self, origin: str, cause: str) -> float:
        return self.state_of(origin).waited.get(f"{cause} {origin}", 0.0)

    def note_waited(self, origin: str, cause: str, seconds: float) -> None:
        if seconds != self.waited(origin, cause):
            self.state_of(origin).waited[f"{cause} {origin}"] = seconds
            self._changed.add(host_of(f"{origin}/"))

    def note_cookieless(self, url: str, is_so: bool) -> None:
        state = self.states[name := host_of(url)]
        if is_so != (url in state.cookieless):
            state.cookieless = tuple(set(state.cookieless) ^ {url})
            self._changed.add(name)

    def ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        """Make one request, when the host's pause allows."""
        host = self.host(name := host_of(request.url))
        if self.budget.is_spent(name):
            raise HostClosed
        self.budget.spend(name)
        if self.settings.delay and not host.queue.servers:
            address = (yield Lookup(request.url)) if self.is_direct(name) else None
            keys = [("domain", domain_of(name)), *([("address", address)] if address else [])]
            host.queue.servers = tuple(self._servers[key] for key in keys)
        pause = host.queue.pause
        reply: Reply = yield request
        self._delayed.add(name)
        if not reply.private:
            started, pause = int(reply.fetched_at * 1e6), min(pause, host.queue.pause)
            outcome = reply.elapsed_ms, reply.status, pause, reply.error, reply.peer
            self.records.append(RequestRecord(request.url, name, purpose, started, *outcome))
        host.state.latency += (reply.elapsed_ms / 1000 - host.state.latency) / (4 if host.state.latency else 1)
        if (reply.transient or reply.status == 403) and (asked := retry_after(reply.headers)):
            reply.transient = self.urgent = True
            self._hold(name, asked)
        elif reply.status == 503 and purpose in TESTS:
            pass
        elif reply.status in THROTTLING:
            host.state.raised_pause = min(MAX_BACK_OFF, max(host.state.raised_pause, 2 * pause, FIRST_BACK_OFF))
            host.good_replies = 0
            self._adjust_pause(name)
        elif host.state.raised_pause and reply.status:
            host.good_replies += 1
            sunk = host.state.raised_pause * (1 - SINK_RATE * host.good_replies)
            host.state.raised_pause = sunk if sunk > max(self.settings.delay, 0.01) else 0.0
            self._adjust_pause(name)
        return reply

    def _adjust_pause(self, name: str) -> None:
        host = self.host(name)
        if (pause := host.state.pause(self.settings)) > host.queue.pause:
            self._hold(name, pause)
            self.urgent = True
        host.queue.pause = pause

    def _hold(self, name: str, seconds: float) -> None:
        queue = self.host(name).queue
        queue.opens_at = max(queue.opens_at, self.now + seconds)
        self._delayed.add(name)
