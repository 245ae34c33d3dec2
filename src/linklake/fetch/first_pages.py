"""The cookies of each site's first page, for the URLs that refuse a visitor who has none.

A URL is always asked without them first, and no other page's cookies are kept. So its answer does not depend on which
pages came before it. The cookies are only in memory: a later run that needs them asks the first page again.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from linklake.fetch.http.client import HttpRequest, Reply, no_body
from linklake.fetch.http.cookies import SetCookies, cookie_header
from linklake.fetch.politeness.scheduler import Coroutine
from linklake.fetch.robots.reader import RobotsReader
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules
from linklake.urls.normalize import host_of, origin_of, resolve, without_www

PURPOSE = "cookies"
LIFETIME = 600  # seconds; servers end an idle session after 20 minutes or so
MAX_HOPS = 10
TEMPORARY = (302, 303, 307)
NO_REFUSALS = (404, 408, 410, 429)


@dataclass(slots=True)
class Visit:
    """A first page, and its redirects within the site."""

    url: str
    next_url: str | None  # None once the last answer has come
    cookies: list[SetCookies] = field(default_factory=list)
    passed: list[str] = field(default_factory=list)
    ended_at: float = 0.0

    def cookies_for(self, url: str) -> list[SetCookies]:
        """One of its own hops has had those of its host, but not those from before a change to or from www."""
        return [each for each in self.cookies if url not in self.passed or host_of(each.url) != host_of(url)]


class FirstPages:
    """A site's first page is its first seed, or else its root. `seeds` are those of earlier runs, one an origin."""

    def __init__(self, rules: Rules, robots: RobotsReader, seeds: Iterable[str]) -> None:
        self.rules, self.robots, self.retrier, self.politeness = rules, robots, robots.retrier, robots.politeness
        self._seeds = {origin_of(url): url for url in seeds}
        self._visits: dict[str, Visit] = {}  # by their first URL
        self._expected: dict[str, Visit] = {}  # by their next URL

    def expect(self, request: CrawlRequest) -> None:
        """Before a URL is requested."""
        is_seed = request.via == "seed" and not (request.listing or self.rules.settings.only_census)
        if is_seed and self._seeds.setdefault(origin_of(url := request.url), url) == url:
            self._visits[url] = self._expected[url] = Visit(url, url)

    def note(self, url: str, reply: Reply) -> None:
        """A 304 need not repeat the page's cookies."""
        if (visit := self._expected.pop(url, None)) and (reply.status != 304 or reply.cookies):
            self._take(visit, url, reply)
            if visit.next_url:
                self._expected[visit.next_url] = visit

    def ask_again(self, request: CrawlRequest, asked: HttpRequest, reply: Reply) -> Coroutine[Reply]:
        """The answer with the cookies, if this one may be for their lack."""
        if request.via == "seed" or self.rules.settings.only_census or not _may_want_cookies(reply):
            return reply
        seed = self._seed_for(request.url)
        first = seed or f"{origin_of(request.url)}/"
        scope = self.rules.scope  # a site's assets may lie outside its folder
        if not (scope.covers(request.url, request.host) or scope.has_host(request.host)) or request.url == first:
            return reply
        if reply.location and not seed:  # too common to cost each site of a wide crawl a request
            return reply
        cookies = yield from self._cookies_of(first, asked.url)
        if not (header := cookie_header(cookies, asked.url)):
            return reply
        with_cookies = replace(asked, headers=asked.headers | {"Cookie": header})
        again = yield from self.retrier.ask(with_cookies, PURPOSE, may_retry=not reply.transient)
        if reply.location and again.location == reply.location:  # the first has been followed with its own cookies
            return reply
        sent = (line for _, lines in cookies for line in lines if line.partition(";")[0].strip() in header.split("; "))
        again.cookies[:0] = [f"{line}; Path=/" for line in sent]  # for its scripts' requests
        return again

    def _seed_for(self, url: str) -> str | None:
        """Of the URL's own origin, or else of that with another scheme, or with or without www."""
        site = _site(url)
        origins = [origin_of(url), *(f"{scheme}://{www}{site}" for scheme in ("https", "http") for www in ("", "www."))]
        seeds = (self._seeds[origin] for origin in origins if origin in self._seeds)
        return next((seed for seed in seeds if self.retrier.outages.has_answered(origin_of(seed))), None)

    def _cookies_of(self, first: str, wanted_for: str) -> Coroutine[list[SetCookies]]:
        yield from self.politeness.scheduler.until_free(key := (PURPOSE, first))
        visit = self._visits.get(first)
        if visit and wanted_for in visit.passed:
            return visit.cookies_for(wanted_for)
        if visit and not visit.next_url and self.politeness.now < visit.ended_at + LIFETIME:
            return visit.cookies
        if first in self.politeness.states[host_of(first)].cookieless and not (visit and visit.cookies):
            return []
        with self.politeness.scheduler.claim(key):
            self._visits[first] = visit = yield from self._visit(first)
        return visit.cookies_for(wanted_for)

    def _visit(self, first: str) -> Coroutine[Visit]:
        visit = Visit(first, first)
        while url := visit.next_url:
            via = "seed" if self._seeds.get(origin_of(url)) == url else "redirect"
            is_ruled_out = self.rules.check(url, host_of(url), 0, 0, via, None, False, False)
            if is_ruled_out or (yield from self.robots.refusal(url)):
                self._take(visit, url, Reply(transient=True))
                break
            header = cookie_header(visit.cookies, url)
            request = HttpRequest(url, 0, no_body, {"Cookie": header} if header else {})
            self._take(visit, url, (yield from self.retrier.ask(request, PURPOSE)))
        return visit

    def _take(self, visit: Visit, url: str, reply: Reply) -> None:
        visit.cookies += [SetCookies(url, list(reply.cookies))] if reply.cookies else []
        target = reply.location and resolve(reply.location, url)
        visit.next_url = target if target and _site(target) == _site(url) and len(visit.passed) < MAX_HOPS else None
        visit.passed, visit.ended_at = [*visit.passed, url], self.politeness.now
        if visit.cookies or not (visit.next_url or reply.transient):
            self.politeness.note_cookieless(visit.url, not visit.cookies)


def _site(url: str) -> str:
    return without_www(origin_of(url).partition("://")[2])


def _may_want_cookies(reply: Reply) -> bool:
    """500 is from code that needs a session. A loop that its own cookies do not end is a loop."""
    status = reply.status_with_cookies or reply.status or 0
    leads_away = reply.status in TEMPORARY and bool(reply.status_with_cookies or not reply.cookies)
    return leads_away or (400 <= status <= 500 and status not in NO_REFUSALS)
