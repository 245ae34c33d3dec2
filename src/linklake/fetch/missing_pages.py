"""Under --soft-404, asks each site once for a page that cannot exist, to learn how it answers."""

from collections.abc import Iterable
from urllib.parse import urljoin

from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.politeness.outages import Outages
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.fetch.render.renderer import Renderer
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules
from linklake.urls.normalize import origin_of

NAME = "linklake-checks-for-404-5f0c2a9e"
MAX_SIZE = 2_000_000


class MissingPages:
    """`asked` are the origins whose answer an earlier run has stored."""

    def __init__(self, rules: Rules, outages: Outages, renderer: Renderer, asked: Iterable[str]) -> None:
        self.rules, self.outages, self._asked = rules, outages, set(asked)
        self.renderer, self.robots = renderer, renderer.robots

    def ask_once(self, page: CrawlRequest) -> Coroutine[dict[str, str] | None]:
        """The answer, if this is the first of its site's pages."""
        if (origin := origin_of(page.url)) in self._asked or not self.rules.scope.covers(page.url, page.host):
            return None
        self._asked.add(origin)
        url = urljoin(page.url, NAME) if self.rules.settings.scope == "prefix" else f"{origin}/{NAME}"
        try:
            if self.rules.check(url, page.host, 0, 0, "a", None, False, False) or (yield from self.robots.refusal(url)):
                return None
            reply = yield from self.outages.ask(HttpRequest(url, MAX_SIZE), "soft_404")
        except HostClosed:  # which must not cost the page that has come already
            return None
        yield from self.renderer.render(url, reply)
        return _as_texts(url, reply)


def _as_texts(url: str, reply: Reply) -> dict[str, str]:
    """It travels to a parser as JSON, with the page."""
    return {
        "url": url,
        "status": str(reply.status or ""),
        "location": reply.location or "",
        "content-type": reply.headers.get("content-type", ""),
        "body": (reply.body or b"").decode("latin-1") if reply.status == 200 else "",
        "rendered": reply.rendered or "",
    }
