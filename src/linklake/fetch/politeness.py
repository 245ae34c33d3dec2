"""Politeness: read robots.txt first, keep the pause, back off, and know when to give up."""

import re
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz

from linklake.fetch import robots
from linklake.fetch.hosts import HostState
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.robots import Robots
from linklake.fetch.scheduler import Coroutine, HostQueue, Postponed
from linklake.frontier.rules import Refusal
from linklake.settings import Settings
from linklake.urls.normalize import host_of, normalize, origin_of

MAX_RETRY_AFTER = 600
FIRST_BACK_OFF, MAX_BACK_OFF = 0.5, 60
FAILURES_RETRIED = 3  # after so many URLs in a row without an answer, the next get one try each
MAX_FAILURES = 8  # and after so many, the origin is given up


class Politeness:
    """The state of a batch's hosts, and the coroutines that respect it.

    `owns` says whether this batch may talk to a host, and `blocked` whether a URL is off limits. `unseen_for` is for
    after a crash: the seconds since a request that nobody recorded may have been made.
    """

    def __init__(
        self,
        settings: Settings,
        hosts: dict[str, HostState],
        owns: Callable[[str], bool],
        blocked: Callable[[str], object],
        unseen_for: float,
    ) -> None:
        self.settings, self.hosts, self.owns, self.blocked = settings, hosts, owns, blocked
        self.agent = settings.robots_agent
        self.queues: dict[str, HostQueue] = {}
        self.urgent = False  # a host has asked for a long wait, which should be on disk at once
        self._updates: dict[str, HostState] = {}
        self._reading: set[str] = set()
        self._started, self._unseen_for = time.monotonic(), unseen_for

    def queue(self, host: str) -> HostQueue:
        if host not in self.queues:
            state = self.hosts.setdefault(host, HostState())
            pause = self._pause(state)
            wait = max(state.wait, pause - self._unseen_for)
            self.queues[host] = HostQueue(pause, self.settings.per_host, self._started + wait)
        return self.queues[host]

    def take_updates(self) -> dict[str, HostState]:
        """What has changed since the last call."""
        for host, queue in self.queues.items():
            if queue.in_flight:  # if the batch ends here, the reply may still be on its way
                self._note(host).wait = queue.pause + min(queue.pause, self.settings.timeout)
        updates, self._updates, self.urgent = self._updates, {}, False
        for host, state in updates.items():
            state.wait = max(state.wait, self.queues[host].wait)
        return updates

    def refusal(self, url: str) -> Coroutine[Refusal | None]:
        """Why the URL must not be requested, if so. Raises Postponed if another batch has to find out."""
        origin, host = origin_of(url), host_of(url)
        if refusal := self._long_wait(host):
            return refusal
        if (failures := self.hosts[host].failures.get(origin, 0)) >= MAX_FAILURES:
            return "host_down", f"{failures} URLs in a row got no answer"
        rules = yield from self._robots(origin, host)
        if (asked := self.hosts[host].crawl_delay) > max(self.settings.max_crawl_delay, self.settings.delay):
            return "crawl_delay", f"Crawl-delay: {asked:g} is above --max-crawl-delay"
        return rules.refusal(url)

    def ask(self, request: HttpRequest, retry: bool = True) -> Coroutine[Reply]:
        """Make a request, and again while the failure may pass. The whole host waits in between."""
        origin, host = origin_of(request.url), host_of(request.url)
        queue = self.queue(host)
        failures = self.hosts[host].failures
        tries = 1 + (self.settings.retries if retry and failures.get(origin, 0) < FAILURES_RETRIED else 0)
        for attempt in range(1, tries + 1):
            reply: Reply = yield request
            reply.attempts = attempt
            self._note(host)
            if not reply.transient:
                break
            if asked := retry_after(reply.headers):
                queue.hold(asked)
                self.urgent = True
            if refusal := self._long_wait(host):
                reply.error = refusal[1]
                break
            if attempt < tries:
                queue.hold(min(MAX_BACK_OFF, FIRST_BACK_OFF * 2 ** (attempt - 1)) + queue.pause)
        count = failures.get(origin, 0) + 1 if reply.status is None else 0
        if count != failures.get(origin, 0):
            failures[origin] = self._note(host).failures[origin] = count
        return reply

    def _long_wait(self, host: str) -> Refusal | None:
        queue = self.queue(host)
        queue.closed = queue.wait > max(MAX_RETRY_AFTER, 2 * queue.pause + MAX_BACK_OFF)
        if queue.closed:
            return "host_down", f"Retry-After: the host asks for longer than the limit of {MAX_RETRY_AFTER} s"
        return None

    def _robots(self, origin: str, host: str) -> Coroutine[Robots]:
        while origin in self._reading:
            yield 0.02
        state = self.hosts[host]
        known = state.robots.get(origin)
        if known is None or known.detour or not known.is_current(self.agent):
            self._reading.add(origin)
            url, redirects = (known and known.detour) or (f"{origin}/robots.txt", 0)
            try:
                known = yield from self._read_robots(url, redirects)
            finally:
                self._reading.remove(origin)
            state.robots[origin] = self._note(host).robots[origin] = known
            queue, pause = self.queues[host], self._pause(state)
            if pause > queue.pause:
                queue.hold(pause)
                self.urgent = True
            queue.pause = pause
        if known.detour:
            raise Postponed  # robots.txt redirects to a host that another batch may be talking to
        return known

    def _read_robots(self, url: str, redirects: int) -> Coroutine[Robots]:
        """RFC 9309, 2.3.1."""
        while True:
            host = host_of(url)
            if not self.owns(host):
                return Robots(self.agent, detour=(url, redirects))
            if self.blocked(url) or self._long_wait(host):
                return Robots(self.agent, failure=("robots_unreachable", f"{url} is closed to us"))
            reply = yield from self.ask(HttpRequest(url, robots.MAX_SIZE, wanted=lambda _: True))
            target = reply.location and normalize(reply.location, url)
            if not target or redirects == robots.MAX_REDIRECTS:
                return self._interpret(url, reply)
            url, redirects = target, redirects + 1

    def _interpret(self, url: str, reply: Reply) -> Robots:
        if reply.private:
            return Robots(self.agent, failure=("private_address", f"{reply.error}; see --allow-private"))
        status, body = reply.status or 0, reply.body or b""
        if 300 <= status < 500 and status != 429:
            return Robots(self.agent)
        if len(body) == robots.MAX_SIZE:
            body, reply.error = body[: body.rfind(b"\n") + 1], None  # half a rule would be a wider rule
        if reply.error or status >= 400:
            problem = reply.error or f"status {status}"
            return Robots(self.agent, failure=("robots_unreachable", f"{url}: {problem}"))
        return robots.parse(body, url, self.agent)

    def _pause(self, state: HostState) -> float:
        return max(self.settings.delay, min(state.crawl_delay, self.settings.max_crawl_delay))

    def _note(self, host: str) -> HostState:
        if host not in self._updates:
            self._updates[host] = HostState()
        return self._updates[host]


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a Retry-After header asks for (RFC 9110, 10.2.3); 0 if there is no valid one."""
    value = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), 10**9)
    if (then := _http_date(value)) is None:
        return 0.0
    return max(0.0, then - (_http_date(headers.get("date", "")) or time.time()))  # by the server's own clock


def _http_date(value: str) -> float | None:
    try:
        parts = parsedate_tz(value)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
