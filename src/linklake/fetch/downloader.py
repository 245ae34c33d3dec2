"""From a request to the reply that becomes its row."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from linklake.fetch.calls import LoadHop, ReadFile, SaveHop
from linklake.fetch.first_pages import FirstPages
from linklake.fetch.http.client import HttpRequest, Reply, any_body
from linklake.fetch.http.cookies import has_no_controls
from linklake.fetch.missing_pages import MissingPages
from linklake.fetch.politeness.retries import Retrier
from linklake.fetch.politeness.scheduler import Coroutine
from linklake.fetch.politeness.slots import Slots
from linklake.fetch.render.renderer import Renderer
from linklake.fetch.robots.opt_outs import SiteOptOuts
from linklake.fetch.robots.reader import RobotsReader
from linklake.fetch.site_files import SiteFiles
from linklake.frontier.request import CrawlRequest, ReusableAnswer
from linklake.frontier.rules import Refusal, Rules
from linklake.parse import listings
from linklake.parse.files import file_types
from linklake.parse.html import HTML_TYPES, UNKNOWN_TYPES
from linklake.urls.normalize import host_of, normalize, origin_of, resolve
from linklake.urls.parameters import Parameters

MAX_REDIRECTS = 10


class EarlierRuns(NamedTuple):
    """What the crawl has done before this run."""

    started_at: float
    asked_for_404: Iterable[str]  # origins
    site_files: Mapping[str, tuple[str, ...]]  # by origin, their names
    first_seeds: Iterable[str]  # one for each origin


class Downloader:
    def __init__(self, rules: Rules, retrier: Retrier, earlier: EarlierRuns) -> None:
        self.rules, self.settings, self.retrier = rules, rules.settings, retrier
        # A census tells how robots.txt is now, so a copy of an earlier crawl will not do.
        self.robots = RobotsReader(retrier, rules.block.entry_for, earlier.started_at if self.settings.census else 0)
        self.site_files, self.renderer = SiteFiles(self.robots, earlier.site_files), Renderer(rules, self.robots)
        self.missing_pages = MissingPages(rules, retrier.outages, self.renderer, earlier.asked_for_404)
        self.first_pages = FirstPages(rules, self.robots, earlier.first_seeds)
        self.site_opt_outs = SiteOptOuts(rules, self.site_files)
        # Each holds its page in memory until the site's files have come.
        self._visits = Slots(retrier.politeness.scheduler, 2 * self.settings.threads)

    def download(self, request: CrawlRequest, purpose: str = "page") -> Coroutine[Reply | Refusal]:
        if refusal := (yield from self.robots.refusal(_document(request).url)):
            return refusal
        is_visit = self.settings.census and purpose == "page" and self.rules.scope.covers(request.url, request.host)
        if is_visit and not (request.listing or self.site_files.are_asked(origin_of(request.url))):
            return (yield from self._visits.run(self._visit(request)))
        return (yield from self._download(request, purpose))

    def read_file(self, request: CrawlRequest) -> Coroutine[Reply]:
        """No server is asked, so there is no robots.txt, pause or retry."""
        reply: Reply = yield ReadFile(request.url, self._request(request))
        return reply

    def _visit(self, request: CrawlRequest) -> Coroutine[Reply | Refusal]:
        """A site's first page, asked anew, since a stored one lacks its cookies. If it is good, its files too."""
        reply = yield from self._download(request._replace(cached=None, reusable=None), "page")
        if isinstance(reply, Reply) and 200 <= (reply.status or 0) < 300:
            yield from self.site_files.ask_once(origin_of(request.url))
        return reply

    def _download(self, request: CrawlRequest, purpose: str) -> Coroutine[Reply | Refusal]:
        opt_outs = yield from self.site_opt_outs.of(request)
        reply = yield from self._fetch(_document(request), purpose)
        if isinstance(reply, Reply):
            reply.site_opt_outs = opt_outs
            if self.settings.census:
                reply.cookie_names = reply.cookie_names or sorted(_cookies(reply))
        if not request.listing and isinstance(reply, Reply):
            yield from self.renderer.render(request.url, reply)
        is_row = purpose == "page" and not request.listing
        if self.settings.soft_404 and is_row and isinstance(reply, Reply) and _is_good_page(reply):
            reply.missing_page = yield from self.missing_pages.ask_once(request)
        return reply

    def _fetch(self, request: CrawlRequest, purpose: str) -> Coroutine[Reply | Refusal]:
        saved: Reply | None = (yield LoadHop(request.url)) if request.hops else None
        http_request = self._request(request)
        if saved:
            return (yield from self.first_pages.ask_again(request, http_request, saved))
        if reused := _reused(request.reusable, http_request):
            return reused
        self.first_pages.expect(request)
        reply = yield from self._ask(http_request, purpose)
        if reply.private:
            return "private_address", f"{reply.error}; see --allow-private"
        if reply.location and (reply.cookies or self._normalize(reply.location, request.url) == request.url):
            reply = yield from self._follow(request, reply)
        return (yield from self.first_pages.ask_again(request, http_request, reply))

    def _ask(self, request: HttpRequest, purpose: str) -> Coroutine[Reply]:
        reply = yield from self.retrier.ask(request, purpose)
        self.first_pages.note(request.url, reply)
        return reply

    def _request(self, request: CrawlRequest) -> HttpRequest:
        settings, conditions = self.settings, request.cached.conditions if request.cached else {}
        if request.listing:
            return HttpRequest(request.url, listings.MAX_SIZE, any_body, conditions)
        styles = ("text/css",) if settings.assets else ()
        if not self.rules.scope.covers(request.url, request.host):  # it is only checked
            return HttpRequest(request.url, settings.max_size, partial(_is_among, styles, ()))
        types = (
            HTML_TYPES + UNKNOWN_TYPES + styles + (listings.XML_TYPES if settings.sitemaps or settings.feeds else ())
        )
        types += file_types(request.url) if settings.content else ()
        if settings.sitemaps and not request.depth:  # a seed may be a sitemap
            is_named_so = listings.NAME.match(request.url)
            wanted = any_body if is_named_so else partial(_is_among, types + listings.OTHER_TYPES, settings.store)
            return HttpRequest(request.url, settings.max_size, wanted, conditions, higher_limit=listings.size_limit)
        return HttpRequest(request.url, settings.max_size, partial(_is_among, types, settings.store), conditions)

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
            name = target and self._normalize(target, request.url)
            if not target or not name or host_of(target) != request.host:
                break
            header = "; ".join(f"{key}={value}" for key, value in cookies.items())
            if (loops := (target, header) in asked) or not (yield from self._may_follow(request, name, hop)):
                break
            asked.add((target, header))
            next_hop = self._request(request._replace(url=target, cached=None))
            next_hop.headers = {"Cookie": header} if header else {}
            reply, url = (yield from self._ask(next_hop, "redirect")), target
            if name == request.url:
                row, later = reply, {}
            else:
                later[name] = reply
        row.status_with_cookies = reply.status if row.location and cookies and not loops else None
        for name, answer in later.items():
            answer.cookie_names = sorted(cookies | _cookies(answer)) if self.settings.census else None
            yield SaveHop(name, request, answer)
        return row

    def _may_follow(self, request: CrawlRequest, url: str, hop: int) -> Coroutine[bool]:
        if not request.depth:
            self.rules.scope.add(url)
        path = (request.depth, request.hops + hop, "redirect", request.url, False, request.listing)
        if url != request.url and self.rules.check(url, request.host, *path):
            return False
        return not (yield from self.robots.refusal(url))

    def _normalize(self, href: str, base: str) -> str | None:
        return normalize(href, base, parameters=Parameters.of(self.settings), kept_from=base)


def _document(request: CrawlRequest) -> CrawlRequest:
    """A hash route is for the browser alone."""
    return request._replace(url=request.url.partition("#")[0]) if "#" in request.url else request


def _is_among(types: tuple[str, ...], patterns: Iterable[str], media_type: str) -> bool:
    return media_type in types or any(fnmatchcase(media_type, pattern) for pattern in patterns)


def _reused(answer: ReusableAnswer | None, request: HttpRequest) -> Reply | None:
    """None if the request has to be made, as when it would download a body that the lake lacks."""
    if answer and not request.wanted(answer.media_type):
        return Reply(status=answer.status, reused=True)
    if answer and (answer.body_file or answer.needs_no_body):
        return Reply(status=answer.status, reused=True, body=b"")
    return None


def _is_good_page(reply: Reply) -> bool:
    """Also one whose body is in the lake already."""
    return reply.status == 304 or (reply.status == 200 and reply.reused) or reply.is_whole_page


def _cookies(reply: Reply) -> dict[str, str]:
    """They live for one chain of redirects on one host, so their attributes hardly matter."""
    pairs = (line.partition(";")[0].partition("=") for line in reply.cookies if has_no_controls(line))
    return {name.strip(): value.strip() for name, equals, value in pairs if equals}
