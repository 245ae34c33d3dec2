"""Renders a fetched page. What the browser asks for is requested as politely as a page."""

import itertools
from contextlib import suppress

from linklake.fetch.calls import Browse, Markup, NeedsScripts, PageRequest, Rendered
from linklake.fetch.http.access import is_same_site
from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.fetch.robots.reader import RobotsReader
from linklake.frontier.rules import Rules
from linklake.parse.encoding import decode
from linklake.urls.normalize import resolve

FREE_WAITS = 20  # requests of a page for which the wait at the host does not count against its deadline
SCRIPT_CACHE_BYTES = 100_000_000
OURS_TO_SET = ("user-agent", "accept-encoding", "host", "connection", "content-length", "sec-", "proxy-", ":")
PROBLEMS = {
    "timeout": "render: not settled within {timeout:g} s, so read as plain HTML",
    "unsettled": "render: not settled within {timeout:g} s, so read as it was then",
    "failed": "render: the browser failed, so read as plain HTML",
    "refused": "render: still empty, and a request of its scripts was not made or not answered",
}
ScriptKey = tuple[str, str | None, str | None]


class Renderer:
    def __init__(self, rules: Rules, robots: RobotsReader) -> None:
        self.rules = rules
        self.robots, self.settings, self.politeness = robots, robots.settings, robots.politeness
        self.scheduler = self.politeness.scheduler
        self._scripts: dict[ScriptKey, Reply] = {}
        self._tabs = itertools.count()

    def render(self, url: str, reply: Reply) -> Coroutine[None]:
        """If the settings ask for it, fill in `reply.rendered`, and `reply.error` if that is not the whole page."""
        if not (self.settings.renders and reply.is_whole_page):
            return
        markup, result = Markup(decode(url, reply.headers, reply.body or b"")[1], reply.cookies), Rendered()
        if not (self.settings.render or (yield NeedsScripts(url, markup.text))):
            return
        slots = [("tab", number) for number in range(2 * self.settings.processes)]
        while not (slot := next(itertools.filterfalse(self.scheduler.is_claimed, slots), None)):
            yield from self.scheduler.until_free(slots[next(self._tabs) % len(slots)])
        with self.scheduler.claim(slot):
            while result == Rendered():
                result = yield from self._browse(url, markup)
        if result.html is not None:
            reply.rendered = result.html[: self.settings.max_size].encode(errors="replace").decode()
            reply.script_errors = list(result.script_errors)
        if result.problem:
            reply.error = PROBLEMS[result.problem].format(timeout=self.settings.timeout)

    def _browse(self, url: str, markup: Markup) -> Coroutine[Rendered]:
        tab, deadline, free_waits = next(self._tabs), self.scheduler.now + self.settings.timeout, FREE_WAITS
        step: PageRequest | Rendered = yield Browse(url, tab, markup, self.settings.timeout)
        while isinstance(step, PageRequest):
            started, fetch = self.scheduler.now, self._script if step.is_script else self._fetch
            answer = (yield from fetch(step, deadline - started)) if started < deadline else None
            if answer and (free_waits := free_waits - 1) >= 0:
                deadline += max(0.0, self.scheduler.now - started - answer.elapsed_ms / 1000)
            step = yield Browse(url, tab, answer, deadline - self.scheduler.now)
        return step

    def _script(self, page_request: PageRequest, seconds: float) -> Coroutine[Reply | None]:
        yield from self.scheduler.until_free(key := _script_key(page_request))
        if known := self._scripts.get(key):
            return known
        with self.scheduler.claim(key):
            reply = yield from self._fetch(page_request, seconds)
        if reply and not reply.transient:
            self._scripts[key] = reply
        while sum(len(kept.body or b"") for kept in self._scripts.values()) > SCRIPT_CACHE_BYTES:
            del self._scripts[next(iter(self._scripts))]
        return reply

    def _fetch(self, page_request: PageRequest, seconds: float) -> Coroutine[Reply | None]:
        url = resolve(page_request.url)
        headers = {
            name.title(): value for name, value in page_request.headers.items() if not name.startswith(OURS_TO_SET)
        }
        if not url or self.robots.blocked(url) or (self.rules.excludes(url) and not page_request.is_script):
            return None
        with suppress(HostClosed):
            if not (yield from self.robots.refusal(url)):
                request = HttpRequest(
                    url, self.settings.max_size, headers=headers, timeout=seconds, initiator=page_request.initiator
                )
                reply = yield from self.politeness.ask(request, "render")
                return None if reply.error else reply
        return None


def _script_key(request: PageRequest) -> ScriptKey:
    """A script that may have come with cookies or secrets is kept only for the origin that asked for it."""
    may_be_private = "cookie" in request.headers or is_same_site(request.url, request.initiator)
    return request.url, request.headers.get("origin"), request.initiator if may_be_private else None
