"""Renders a fetched page. What the browser asks for is requested with the same manners as a page."""

import time
from concurrent.futures import InvalidStateError
from contextlib import suppress
from functools import cache

from linklake.extract.html import decode
from linklake.web.browser import Browser, Tab, Wish
from linklake.web.http import Reply, Request
from linklake.web.manners import Manners
from linklake.web.pacing import Errand, Postponed
from linklake.web.urls import host_of, resolve
from linklake.work.batch import Batch

POLL = 0.02
MAX_REDIRECTS = 5
FREE_WAITS = 20  # requests of a page for which the wait at the host does not count against its deadline
SCRIPT_CACHE_BYTES = 100_000_000
OURS_TO_SET = ("user-agent", "accept-encoding", "host", "connection", "content-length", "sec-", "proxy-", ":")


class Studio:
    """What a fetcher process keeps from one batch to the next."""

    def __init__(self) -> None:
        self.browser = Browser()
        self.scripts: dict[str, Reply] = {}
        self.shift_id = ""

    def serve(self, shift_id: str) -> "Studio":
        """On a Dask worker the process outlasts the run, and the next one must not get old scripts."""
        if shift_id != self.shift_id:
            self.shift_id, self.scripts = shift_id, {}
        return self

    def remember(self, url: str, reply: Reply) -> None:
        self.scripts[url] = reply
        while sum(len(kept.body or b"") for kept in self.scripts.values()) > SCRIPT_CACHE_BYTES:
            del self.scripts[next(iter(self.scripts))]


@cache
def _studio() -> Studio:
    return Studio()


class Renderer:
    def __init__(self, batch: Batch, manners: Manners) -> None:
        self.rules, self.settings, self.manners = batch.rules, batch.rules.settings, manners
        self.studio = _studio().serve(batch.shift_id)
        self.free_tabs = 2 * self.settings.processes
        self._loading: set[str] = set()

    def render(self, url: str, reply: Reply) -> Errand[None]:
        """Fill in `reply.rendered`, or else `reply.error`."""
        while not self.free_tabs:
            yield POLL
        self.free_tabs -= 1
        tab = Tab(url, decode(url, reply.headers, reply.body or b"")[1], reply.cookies)
        self.studio.browser.open(tab, self.settings.user_agent)
        try:
            yield from self._attend(tab)
            if not tab.rendered.done():
                reply.error = f"render: not settled within {self.settings.timeout:g} s, so read as plain HTML"
            elif (html := tab.rendered.result()) is None:
                reply.error = "render: the browser failed, so read as plain HTML"
            else:
                reply.rendered = html[: self.settings.max_size].encode(errors="replace").decode()
        finally:
            tab.rendered.cancel()
            self.free_tabs += 1

    def _attend(self, tab: Tab) -> Errand[None]:
        deadline, free_waits = time.monotonic() + self.settings.timeout, FREE_WAITS
        while not tab.rendered.done() and (started := time.monotonic()) < deadline:
            if tab.wishes.empty():
                yield POLL
                continue
            wish = tab.wishes.get()
            answer = yield from (self._script if wish.is_script else self._grant)(wish, deadline - started)
            with suppress(InvalidStateError):
                wish.answer.set_result(answer)
            if answer and (free_waits := free_waits - 1) >= 0:
                deadline += max(0.0, time.monotonic() - started - answer.elapsed_ms / 1000)

    def _script(self, wish: Wish, seconds: float) -> Errand[Reply | None]:
        while wish.url in self._loading:  # for another tab
            yield POLL
        if known := self.studio.scripts.get(wish.url):
            return known
        self._loading.add(wish.url)
        try:
            reply = yield from self._grant(wish, seconds)
        finally:
            self._loading.remove(wish.url)
        if reply and not reply.transient:
            self.studio.remember(wish.url, reply)
        return reply

    def _grant(self, wish: Wish, seconds: float) -> Errand[Reply | None]:
        """Redirects are followed here, since the browser would follow them without asking."""
        url = resolve(wish.url)
        headers = {name.title(): value for name, value in wish.headers.items() if not name.startswith(OURS_TO_SET)}
        with suppress(Postponed):
            for _ in range(1 + MAX_REDIRECTS):
                if not url or self.rules.block.entry_for(url) or (yield from self.manners.refusal(url)):
                    break
                own = headers if host_of(url) == host_of(wish.url) else {}
                request = Request(url, self.settings.max_size, lambda _: True, own, timeout=seconds)
                reply = yield from self.manners.ask(request, retry=False)
                if not reply.location:
                    return None if reply.error else reply
                url = resolve(reply.location, url)
        return None
