"""Renders a fetched page. What the browser asks for is requested as politely as a page."""

import time
from concurrent.futures import InvalidStateError
from contextlib import suppress
from functools import cache

from linklake.fetch.batch import FetcherSetup
from linklake.fetch.browser import Browser, PageRequest, Tab
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.politeness import Politeness
from linklake.fetch.robots_reader import RobotsReader
from linklake.fetch.scheduler import Coroutine, HostClosed
from linklake.parse.encoding import decode
from linklake.urls.normalize import host_of, resolve

POLL = 0.02
MAX_REDIRECTS = 5
FREE_WAITS = 20  # requests of a page for which the wait at the host does not count against its deadline
SCRIPT_CACHE_BYTES = 100_000_000
OURS_TO_SET = ("user-agent", "accept-encoding", "host", "connection", "content-length", "sec-", "proxy-", ":")


class BrowserCache:
    """What a fetcher process keeps from one crawl to the next."""

    def __init__(self) -> None:
        self.browser = Browser()
        self.scripts: dict[str, Reply] = {}
        self.session_id = ""

    def for_session(self, session_id: str) -> "BrowserCache":
        """On a Dask worker the process outlasts the run, and the next one must not get old scripts."""
        if session_id != self.session_id:
            self.session_id, self.scripts = session_id, {}
        return self

    def remember(self, url: str, reply: Reply) -> None:
        self.scripts[url] = reply
        while sum(len(kept.body or b"") for kept in self.scripts.values()) > SCRIPT_CACHE_BYTES:
            del self.scripts[next(iter(self.scripts))]


@cache
def _browser_cache() -> BrowserCache:
    return BrowserCache()


class Renderer:
    def __init__(self, setup: FetcherSetup, politeness: Politeness, robots: RobotsReader) -> None:
        self.rules, self.settings, self.politeness = setup.rules, setup.rules.settings, politeness
        self.cache = _browser_cache().for_session(setup.session_id)
        self.robots = robots
        self.free_tabs = 2 * self.settings.processes
        self._loading: set[str] = set()

    def render(self, url: str, reply: Reply) -> Coroutine[None]:
        """Fill in `reply.rendered`, or else `reply.error`."""
        while not self.free_tabs:
            yield POLL
        self.free_tabs -= 1
        tab = Tab(url, decode(url, reply.headers, reply.body or b"")[1], reply.cookies)
        self.cache.browser.open(tab, self.settings.user_agent)
        try:
            yield from self._serve_requests(tab)
            if not tab.rendered.done():
                reply.error = f"render: not settled within {self.settings.timeout:g} s, so read as plain HTML"
            elif (html := tab.rendered.result()) is None:
                reply.error = "render: the browser failed, so read as plain HTML"
            else:
                reply.rendered = html[: self.settings.max_size].encode(errors="replace").decode()
        finally:
            tab.rendered.cancel()
            self.free_tabs += 1

    def _serve_requests(self, tab: Tab) -> Coroutine[None]:
        deadline, free_waits = time.monotonic() + self.settings.timeout, FREE_WAITS
        while not tab.rendered.done() and (started := time.monotonic()) < deadline:
            if tab.requests.empty():
                yield POLL
                continue
            page_request = tab.requests.get()
            answer = yield from (self._script if page_request.is_script else self._fetch)(
                page_request, deadline - started
            )
            with suppress(InvalidStateError):
                page_request.answer.set_result(answer)
            if answer and (free_waits := free_waits - 1) >= 0:
                deadline += max(0.0, time.monotonic() - started - answer.elapsed_ms / 1000)

    def _script(self, page_request: PageRequest, seconds: float) -> Coroutine[Reply | None]:
        while page_request.url in self._loading:  # for another tab
            yield POLL
        if known := self.cache.scripts.get(page_request.url):
            return known
        self._loading.add(page_request.url)
        try:
            reply = yield from self._fetch(page_request, seconds)
        finally:
            self._loading.remove(page_request.url)
        if reply and not reply.transient:
            self.cache.remember(page_request.url, reply)
        return reply

    def _fetch(self, page_request: PageRequest, seconds: float) -> Coroutine[Reply | None]:
        """Redirects are followed here, since the browser would follow them without asking."""
        url = resolve(page_request.url)
        headers = {
            name.title(): value for name, value in page_request.headers.items() if not name.startswith(OURS_TO_SET)
        }
        with suppress(HostClosed):
            for _ in range(1 + MAX_REDIRECTS):
                if not url or self.rules.block.entry_for(url) or (yield from self.robots.refusal(url)):
                    break
                own = headers if host_of(url) == host_of(page_request.url) else {}
                request = HttpRequest(url, self.settings.max_size, lambda _: True, own, timeout=seconds)
                reply = yield from self.politeness.ask(request, "render")
                if not reply.location:
                    return None if reply.error else reply
                url = resolve(reply.location, url)
        return None
