"""Reads each origin's robots.txt before its first page, by RFC 9309, 2.3.1."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from linklake.fetch.answers import FileRecord
from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.packing import pack
from linklake.fetch.politeness.retries import Retrier
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.fetch.robots import rules as robots
from linklake.fetch.robots.rules import Robots
from linklake.frontier.rules import Refusal
from linklake.parse.html import HTML_START
from linklake.urls.normalize import host_of, normalize, origin_of, target_of

PATH = "/robots.txt"


class RobotsReader:
    """`blocked` says whether a URL is off limits. A copy from before `since` is read again."""

    def __init__(self, retrier: Retrier, blocked: Callable[[str], object], since: float) -> None:
        self.retrier, self.politeness, self.blocked, self.since = retrier, retrier.politeness, blocked, since
        self.settings, self.scheduler = retrier.settings, retrier.politeness.scheduler
        self.agent = " ".join([self.settings.robots_agent, *sorted(self.settings.obey)])
        self.sitemaps: dict[str, list[str]] = {}  # by origin, of the files that the frontier has yet to hear of
        self._recorded: dict[str, float] = {}  # by origin, when the copy in `site_files` was read
        self._redirects: dict[str, str] = {}  # of the URLs that other sites' files lead to

    def refusal(self, url: str) -> Coroutine[Refusal | None]:
        """Why the URL must not be requested, if so."""
        origin, state = origin_of(url), self.politeness.states[host_of(url)]
        yield from self.scheduler.until_free(file := origin + PATH)
        if refusal := self.politeness.host_refusal(url):
            return refusal
        if not self._current(origin):
            with self.scheduler.claim(file):
                self._conclude(origin, (yield from self._read(file, may_wait=not self._copy(origin))))
        self._record(origin, state.robots[origin])
        if state.crawl_delay > max(self.settings.max_crawl_delay, self.settings.delay):
            return "crawl_delay", f"Crawl-delay: {state.crawl_delay:g} is above --max-crawl-delay"
        return state.robots[origin].refusal(url)

    def distrust(self, origin: str) -> None:
        """A site that turns the crawler away gives no rules either, so its file is to be read again."""
        if (copy := self._copy(origin)) and not (copy.rules or copy.others or copy.crawl_delay):
            self.politeness.set_robots(origin, replace(copy, read_at=min(copy.read_at, time.time() - robots.LIFETIME)))

    def _current(self, origin: str) -> Robots | None:
        known = self.politeness.state_of(origin).robots.get(origin)
        is_whole = known and (known.status or known.failure or known.unreachable_at)  # a copy may lack its file
        return known if known and is_whole and known.is_current(self.agent, self.since) else None

    def _copy(self, origin: str) -> Robots | None:
        known = self.politeness.state_of(origin).robots.get(origin)
        return known if known and known.is_usable(self.agent) else None

    def _conclude(self, origin: str, result: Robots) -> None:
        if result.failure and result.failure[0] == "robots_unreachable" and (copy := self._copy(origin)):
            result = replace(copy, unreachable_at=time.time())
        self.politeness.set_robots(origin, result)
        self.sitemaps[origin] = result.sitemaps

    def _record(self, origin: str, read: Robots) -> None:
        if read.status and self._recorded.get(origin) != read.read_at:
            self._recorded[origin] = read.read_at
            found = None if read.failure or read.status in (401, 403) else bool(read.packed)
            self.politeness.records.append(FileRecord(origin, PATH[1:], read.read_at, read.status, found, read.packed))

    def _read(self, first: str, may_wait: bool) -> Coroutine[Robots]:
        """Many sites may redirect to one, which is then asked only once."""
        url, redirects = first, 0
        while not (self.blocked(url) or self.politeness.host_refusal(url)) or self._shared(url):
            yield from self.scheduler.until_free(("request", url))
            if shared := self._shared(url):
                return shared
            with suppress(HostClosed):
                if url == first or redirects == robots.MAX_REDIRECTS or not (target := self._redirects.get(url)):
                    with self.scheduler.claim(("request", url)):
                        reply = yield from self.retrier.ask(HttpRequest(url, robots.MAX_SIZE), "robots", may_wait)
                    if redirects == robots.MAX_REDIRECTS or not (target := self._target(url, reply)):
                        return self._share(url, self._interpret(url, reply))
                    self._redirects |= {url: target} if redirects else {}
                url, redirects = target, redirects + 1
        return Robots(self.agent, failure=("robots_unreachable", f"{url} is closed to us"))

    def _shared(self, url: str) -> Robots | None:
        known = self._current(origin_of(url)) if target_of(url) == PATH else None
        return known if known and not known.failure else None

    def _share(self, url: str, result: Robots) -> Robots:
        if target_of(url) == PATH and not result.failure and result.status not in range(300, 400):
            self._conclude(origin_of(url), result)
        return result

    def _target(self, url: str, reply: Reply) -> str | None:
        """A domain that sends all paths to one page has no file. That page's host has few requests to spare."""
        target = reply.location and normalize(reply.location, url)
        is_page = target and host_of(target) != host_of(url) and "robots" not in target_of(target).lower()
        return None if is_page and self.settings.only_census else target

    def _interpret(self, url: str, reply: Reply) -> Robots:
        if reply.private:
            return Robots(self.agent, failure=("private_address", f"{reply.error}; see --allow-private"))
        status, body = reply.status or 0, reply.body or b""
        if 300 <= status < 500 and status != 429:
            return Robots(self.agent, status=status)
        if len(body) == robots.MAX_SIZE:
            body, reply.error = body[: body.rfind(b"\n") + 1], None  # half a rule would be a wider rule
        if reply.error or status >= 400:
            problem = reply.error or f"status {status}"
            return Robots(self.agent, failure=("robots_unreachable", f"{url}: {problem}"), status=reply.status)
        read = robots.parse(body, url, self.agent)
        is_page = HTML_START.match(body) and not (read.rules or read.others or read.sitemaps)
        return replace(read, status=status, packed=None if is_page else pack(body))
