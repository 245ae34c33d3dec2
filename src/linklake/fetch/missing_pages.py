"""Under --soft-404, asks each site once for a page that cannot exist, to learn how it answers."""

import hashlib
import json
from urllib.parse import urljoin

from linklake.fetch.batch import FetcherSetup
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.outages import Outages
from linklake.fetch.robots_reader import RobotsReader
from linklake.fetch.scheduler import Coroutine, HostClosed
from linklake.frontier.request import CrawlRequest
from linklake.lake.storage import write_text
from linklake.urls.normalize import origin_of

NAME = "linklake-checks-for-404-5f0c2a9e"
MAX_SIZE = 2_000_000


class MissingPages:
    def __init__(self, setup: FetcherSetup, outages: Outages, robots: RobotsReader) -> None:
        self.rules, self.outages, self.robots = setup.rules, outages, robots
        self.folder = setup.work_folder / "missing-pages"
        self._asked: set[str] = set()

    def ask_once(self, page: CrawlRequest) -> Coroutine[dict[str, str] | None]:
        """The answer, if this is the first of its site's pages in this run. A resumed crawl does not ask again."""
        if (origin := origin_of(page.url)) in self._asked or not self.rules.scope.covers(page.url, page.host):
            return None
        self._asked.add(origin)
        saved = self.folder / hashlib.sha256(origin.encode()).hexdigest()
        if saved.exists():
            return dict(json.loads(saved.read_bytes()))
        url = urljoin(page.url, NAME) if self.rules.settings.scope == "prefix" else f"{origin}/{NAME}"
        try:
            if self.rules.check(url, page.host, 0, 0, "a", None, False, False) or (yield from self.robots.refusal(url)):
                return None
            reply = yield from self.outages.ask(HttpRequest(url, MAX_SIZE, lambda _: True), "soft_404")
        except HostClosed:  # which must not cost the page that has come already
            return None
        self.folder.mkdir(exist_ok=True)
        write_text(saved, json.dumps(answer := _as_texts(url, reply)), durable=True)
        return answer


def _as_texts(url: str, reply: Reply) -> dict[str, str]:
    """It travels to a parser as JSON, with the page."""
    return {
        "url": url,
        "status": str(reply.status or ""),
        "location": reply.location or "",
        "content-type": reply.headers.get("content-type", ""),
        "body": (reply.body or b"").decode("latin-1") if reply.status == 200 else "",
    }
