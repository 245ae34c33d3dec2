"""Reads each origin's robots.txt before its first page, by RFC 9309, 2.3.1.

If it redirects to another fetcher's host, that fetcher reads it, and the flow carries the messages.
"""

from collections.abc import Callable

from linklake.fetch import robots
from linklake.fetch.hosts import Ownership
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.politeness import POLL
from linklake.fetch.retries import Retrier
from linklake.fetch.robots import Robots
from linklake.fetch.scheduler import Coroutine, HostClosed
from linklake.frontier.rules import Refusal
from linklake.urls.normalize import host_of, normalize, origin_of


class RobotsReader:
    """`blocked` says whether a URL is off limits."""

    def __init__(self, retrier: Retrier, blocked: Callable[[str], object], ownership: Ownership) -> None:
        self.retrier, self.politeness, self.blocked, self.ownership = retrier, retrier.politeness, blocked, ownership
        self.settings = retrier.settings
        self.agent = " ".join([self.settings.robots_agent, *sorted(self.settings.obey)])
        self.outgoing: dict[str, Robots] = {}  # by origin
        self._reading: set[str] = set()

    def take_outgoing(self) -> dict[str, Robots]:
        outgoing, self.outgoing = self.outgoing, {}
        return outgoing

    def refusal(self, url: str) -> Coroutine[Refusal | None]:
        """Why the URL must not be requested, if so."""
        yield from self.politeness.load(host_of(url))
        if refusal := self.politeness.host_refusal(url):
            return refusal
        origin = origin_of(url)
        known = self.politeness.host(host_of(url)).state.robots.get(origin)
        if origin not in self._reading and not (known and known.is_current(self.agent)):
            self._reading.add(origin)
            self._conclude(origin, (yield from self._read(f"{origin}/robots.txt", 0)))
        while origin in self._reading:
            yield POLL
        state = self.politeness.host(host_of(url)).state
        if state.crawl_delay > max(self.settings.max_crawl_delay, self.settings.delay):
            return "crawl_delay", f"Crawl-delay: {state.crawl_delay:g} is above --max-crawl-delay"
        return state.robots[origin].refusal(url)

    def receive(self, origin: str, message: Robots) -> Coroutine[None]:
        """Continue reading for another fetcher, or take what another has read."""
        if message.detour:
            self.ownership.add(host_of(message.detour[0]))
            self.outgoing[origin] = yield from self._read(*message.detour)
        else:
            self._conclude(origin, message)

    def _conclude(self, origin: str, result: Robots) -> None:
        if result.detour:
            self.outgoing[origin] = result
        else:
            self.politeness.set_robots(origin, result)
            self._reading.discard(origin)

    def _read(self, url: str, redirects: int) -> Coroutine[Robots]:
        while self.ownership.covers(host_of(url)):
            yield from self.politeness.load(host_of(url))
            if self.blocked(url) or self.politeness.host_refusal(url):
                return Robots(self.agent, failure=("robots_unreachable", f"{url} is closed to us"))
            try:
                reply = yield from self.retrier.ask(HttpRequest(url, robots.MAX_SIZE, lambda _: True), "robots")
            except HostClosed:
                continue
            target = reply.location and normalize(reply.location, url)
            if not target or redirects == robots.MAX_REDIRECTS:
                return self._interpret(url, reply)
            url, redirects = target, redirects + 1
        return Robots(self.agent, detour=(url, redirects))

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
