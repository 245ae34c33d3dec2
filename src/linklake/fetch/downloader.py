"""From a request to the reply that becomes its row."""

from functools import partial

from linklake.fetch.answers import read_answers, write_page
from linklake.fetch.batch import FetcherSetup
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.missing_pages import MissingPages
from linklake.fetch.retries import Retrier
from linklake.fetch.robots_reader import RobotsReader
from linklake.fetch.scheduler import Coroutine
from linklake.frontier.request import CrawlRequest, ReusableAnswer, saved_hop
from linklake.frontier.rules import Refusal
from linklake.lake.storage import atomic
from linklake.parse import listings
from linklake.parse.html import HTML_TYPES, UNKNOWN_TYPES, is_html
from linklake.urls.normalize import host_of, normalize, resolve, upper_escapes

MAX_REDIRECTS = 10


class Downloader:
    def __init__(self, setup: FetcherSetup, retrier: Retrier, robots: RobotsReader) -> None:
        self.retrier, self.robots, self.work_folder = retrier, robots, setup.work_folder
        self.rules, self.settings = setup.rules, setup.rules.settings
        self.missing_pages = MissingPages(setup, retrier.outages, robots)
        if self.settings.render:
            from linklake.fetch.rendering import Renderer  # Playwright is an extra

            self.renderer = Renderer(setup, retrier.politeness, robots)

    def download(self, request: CrawlRequest) -> Coroutine[Reply | Refusal]:
        reply = yield from self._fetch(request)
        if self.settings.render and not request.listing and isinstance(reply, Reply) and _is_whole_page(reply):
            yield from self.renderer.render(request.url, reply)
        if self.settings.soft_404 and not request.listing and isinstance(reply, Reply) and _is_good_page(reply):
            reply.missing_page = yield from self.missing_pages.ask_once(request)
        return reply

    def _fetch(self, request: CrawlRequest) -> Coroutine[Reply | Refusal]:
        if refusal := (yield from self.robots.refusal(request.url)):
            return refusal
        if request.hops and (saved := saved_hop(self.work_folder, request.url)).exists():
            for _, saved_reply in read_answers(saved).pages:
                return saved_reply
        http_request = self._request(request)
        if reused := _reused(request.reusable, http_request):
            return reused
        reply = yield from self.retrier.ask(http_request, "page")
        if reply.private:
            return "private_address", f"{reply.error}; see --allow-private"
        if reply.location and (
            reply.cookies or self._normalize(reply.location, request.url) == upper_escapes(request.url)
        ):
            reply = yield from self._follow(request, reply)
        return reply

    def _request(self, request: CrawlRequest) -> HttpRequest:
        settings, conditions = self.settings, request.cached.conditions if request.cached else {}
        if request.listing:
            return HttpRequest(request.url, listings.MAX_SIZE, lambda _: True, conditions)
        styles = ("text/css",) if settings.assets else ()
        if not self.rules.scope.covers(request.url, request.host):  # it is only checked
            return HttpRequest(request.url, settings.max_size, styles.__contains__)
        types = (
            HTML_TYPES + UNKNOWN_TYPES + styles + (listings.XML_TYPES if settings.sitemaps or settings.feeds else ())
        )
        if settings.sitemaps and not request.depth:  # a seed may be a sitemap
            is_named_so = listings.NAME.match(request.url)
            wanted = (lambda _: True) if is_named_so else partial(self._is_wanted, types + listings.OTHER_TYPES)
            return HttpRequest(request.url, settings.max_size, wanted, conditions, higher_limit=listings.size_limit)
        return HttpRequest(request.url, settings.max_size, partial(self._is_wanted, types), conditions)

    def _is_wanted(self, types: tuple[str, ...], media_type: str) -> bool:
        return media_type in types or self.settings.stores(media_type)

    def _follow(self, request: CrawlRequest, first: Reply) -> Coroutine[Reply]:
        """Follow a redirect that sets a cookie or a session id, as long as it stays on the host.

        The last answer for the request's own URL is its row. Later hops go through the frontier like any
        redirect's target, so their answers are saved, and are not requested again.
        """
        row, reply, url = first, first, request.url
        cookies: dict[str, str] = {}
        later: dict[str, Reply] = {}
        asked, loops = {(url, "")}, False
        for hop in range(1, MAX_REDIRECTS):
            cookies |= _cookies(reply)
            target = reply.location and resolve(reply.location, url)
            name = target and self._normalize(target, url)
            if not target or not name or host_of(target) != request.host:
                break
            header = "; ".join(f"{key}={value}" for key, value in cookies.items())
            if (loops := (target, header) in asked) or not (yield from self._may_follow(request, name, hop)):
                break
            asked.add((target, header))
            next_hop = self._request(request._replace(url=target, cached=None))
            next_hop.headers = {"Cookie": header} if header else {}
            reply, url = (yield from self.retrier.ask(next_hop, "redirect")), target
            if name == upper_escapes(request.url):
                row, later = reply, {}
            else:
                later[name] = reply
        row.status_with_cookies = reply.status if row.location and cookies and not loops else None
        for name, answer in later.items():
            (path := saved_hop(self.work_folder, name)).parent.mkdir(exist_ok=True)
            with atomic(path) as temporary, temporary.open("wb") as file:
                write_page(file, request, answer)
        return row

    def _may_follow(self, request: CrawlRequest, url: str, hop: int) -> Coroutine[bool]:
        if not request.depth:
            self.rules.scope.add(url)
        path = (request.depth, request.hops + hop, "redirect", request.url, False, request.listing)
        if url != request.url and self.rules.check(url, request.host, *path):
            return False
        return not (yield from self.robots.refusal(url))

    def _normalize(self, href: str, base: str) -> str | None:
        return normalize(href, base, keep_session_ids=not self.settings.traps)


def _reused(answer: ReusableAnswer | None, request: HttpRequest) -> Reply | None:
    """None if the request has to be made, as when it would download a body that the lake lacks."""
    if answer and not request.wanted(answer.media_type):
        return Reply(status=answer.status, reused=True)
    if answer and (answer.body_file or answer.needs_no_body):
        return Reply(status=answer.status, reused=True, body=b"")
    return None


def _is_whole_page(reply: Reply) -> bool:
    is_fetched = reply.status == 200 and not (reply.error or reply.reused)
    return is_fetched and reply.body is not None and is_html(reply.media_type, reply.body)


def _is_good_page(reply: Reply) -> bool:
    """Also one whose body is in the lake already."""
    return reply.status == 304 or (reply.status == 200 and reply.reused) or _is_whole_page(reply)


def _cookies(reply: Reply) -> dict[str, str]:
    """They live for one chain of redirects on one host, so their attributes hardly matter."""
    pairs = (line.partition(";")[0].partition("=") for line in reply.cookies if line.isprintable())
    return {name.strip(): value.strip() for name, equals, value in pairs if equals}
