"""Tells a site's answer about a URL from its answer about the crawler, such as a block, a login or a maintenance page.

An answer that may be the latter is held back. A good page after it lets it stand. When such answers pile up, or one
stands in the place of a page that was good, a control request asks for another good page. If that gets the same
answer, the site is turning the crawler away: it is suspended, and the held URLs are asked again.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from linklake.fetch.downloader import Downloader
from linklake.fetch.http.client import Reply
from linklake.fetch.likeness import GONE, PERMANENT, Likeness, is_near
from linklake.fetch.politeness.patience import Patience
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.frontier.request import CrawlRequest, GoodPage
from linklake.frontier.rules import Refusal
from linklake.urls.normalize import host_of, origin_of, without_www

IN_A_ROW, MOST_IN_A_ROW = 5, 40  # alike answers before a control request; twice as many after each that lets them stand
MANY = 20  # formerly good pages in a row, which may be much of the site
MOST_SUSPENSIONS = 3  # without a good page between them
PUBLIC_SHARE = 0.25  # of a site's pages, which may need no login or come from a cache
LEAST_SAMPLE = 3  # so few pages may each have a fault of their own
GOOD_PAGES = 3  # kept of each origin, for control requests
CAUSE = "turned away"


class Held(NamedTuple):
    request: CrawlRequest
    likeness: Likeness

    @property
    def is_changed(self) -> bool:
        """Whether the last crawl had quite another page there."""
        return bool(self.request.last_page and not self.likeness.fits(self.request.last_page))

    def resembles(self, page: GoodPage) -> bool:
        """Whether that page was no other than this one, or is no other than this answer."""
        last = self.request.last_page
        if last and page.content_hash and self.is_changed:
            return page.url == last.url or page.content_hash == last.content_hash or self.likeness.is_body_of(page)
        # Unless something has changed, pages that share the title of a good one are the site's own.
        is_like = self.likeness.fits if self.is_changed else self.likeness.has_title_of
        return page.url == self.request.url or is_like(page)


@dataclass(slots=True, eq=False)
class Site:
    origin: str
    held: list[Held] = field(default_factory=list)
    form: object = None  # of the answer before, with its size
    size: int = 0
    in_a_row: int = 0  # alike answers
    next_control: int = IN_A_ROW
    own_title: str | None = None  # of a changed page that the sample has shown to be the site's own
    has_progress: bool = False  # in this run
    suspensions: int = 0
    suspensions_at_good_page: int = 0
    asked_again: set[str] = field(default_factory=set)  # URLs whose failure may have been a short outage's


class Controls:
    """Each request ends in a call of `keep`, with its outcome, or of `again`."""

    def __init__(
        self,
        downloader: Downloader,
        keep: Callable[[CrawlRequest, Reply | Refusal], None],
        again: Callable[[CrawlRequest], None],
    ) -> None:
        self.downloader, self.keep, self.again = downloader, keep, again
        self.politeness, self.rules = downloader.retrier.politeness, downloader.rules
        self.scheduler = self.politeness.scheduler
        self.sites: dict[str, dict[str, Site]] = {}  # by host and origin

    def fetch(self, request: CrawlRequest) -> Coroutine[None]:
        origin, sites = origin_of(request.url), self.sites.setdefault(request.host, {})
        site = sites.get(origin) or sites.setdefault(origin, Site(origin))
        yield from self.scheduler.until_free(site)
        suspensions = site.suspensions
        try:
            outcome = yield from self.downloader.download(request)
        except HostClosed:  # the next try says so
            return self.again(request)
        yield from self.scheduler.until_free(site)
        if site.suspensions > suspensions:
            return self.again(request)
        if not (isinstance(outcome, Reply) and (likeness := self._if_telling(request, outcome))):
            return self.keep(request, outcome)
        if self._hold(site, request, likeness):
            yield from self._check(site)

    def is_holding(self, host: str) -> bool:
        return any(site.held for site in self.sites.get(host, {}).values())

    def finish(self, host: str) -> Coroutine[None]:
        """For a host that has no more URLs. The flow may be waiting for the held ones."""
        for site in list(self.sites.get(host, {}).values()):
            yield from self.scheduler.until_free(site)
            if any(held.is_changed for held in site.held):
                yield from self._check(site)
            self._release(site)

    def forget(self, host: str) -> None:
        """For one that holds nothing, and will be asked for no more than a redirect's target."""
        self.sites.pop(host, None)
        self.politeness.states[host].good_pages.clear()

    def stop(self) -> None:
        """The next run asks again for what is held, unless runs are too short to get anywhere that way."""
        for site in (site for sites in self.sites.values() for site in sites.values() if site.held):
            is_in_doubt = any(held.is_changed for held in site.held) or (site.in_a_row > 1 and self._own_control(site))
            if not (self.scheduler.is_claimed(site) or (is_in_doubt and site.has_progress)):
                self._release(site)

    def _if_telling(self, request: CrawlRequest, reply: Reply) -> Likeness | None:
        """A file may come from a cache while the site is closed, and a site that has moved says so."""
        if reply.reused or not self.rules.scope.covers(request.url, request.host):
            return None
        likeness = Likeness(request.url, reply)
        if not reply.status:  # a seed without an answer shows by itself that its site is down
            return likeness if request.last_page and request.depth and reply.transient else None
        if reply.status in PERMANENT and likeness.target and origin_of(likeness.target) != origin_of(request.url):
            return None
        return likeness if request.last_page or reply.status >= 300 or likeness.is_html else None

    def _hold(self, site: Site, request: CrawlRequest, likeness: Likeness) -> bool:
        """Keep the answer, or hold it. Returns whether a control request is due."""
        if (reply := likeness.reply).status == 304:
            site.form = None
            self._take_good_page(site, request, reply, request.last_page)
            return False
        held = Held(request, likeness)
        is_alike = likeness.form == site.form and is_near(likeness.size, site.size)
        if is_alike and site.held and likeness.is_page:
            is_alike = likeness.is_like(site.held[-1].likeness)
        site.form, site.size = likeness.form, likeness.size
        site.in_a_row, site.next_control = (site.in_a_row + 1, site.next_control) if is_alike else (1, IN_A_ROW)
        is_target = any(request.url.partition("?")[0] == each.likeness.target for each in site.held)
        is_known = request.last_page and not held.is_changed
        if likeness.is_page and not (is_alike or is_target or held.is_changed) and (likeness.has_links or is_known):
            self._take_good_page(site, request, reply, likeness.as_good_page())
            return False
        site.held.append(held)
        if site.in_a_row < site.next_control and len(site.held) < site.next_control:
            return False
        if site.in_a_row < IN_A_ROW and not any(each.is_changed for each in site.held):
            self._release(site, but=site.in_a_row)
            return False
        site.next_control = site.in_a_row + min(MOST_IN_A_ROW, max(IN_A_ROW, site.in_a_row))
        return True

    def _take_good_page(self, site: Site, request: CrawlRequest, reply: Reply, page: GoodPage | None) -> None:
        """The site still answered, so what it said before stands."""
        later = sum(held.likeness.reply.fetched_at > reply.fetched_at for held in site.held)
        self._release(site, but=later, is_up=True)
        site.suspensions_at_good_page, site.has_progress = site.suspensions, True
        self.politeness.note_waited(site.origin, CAUSE, 0.0)
        if page:
            self._note_good_page(site, page)
        self.keep(request, reply)

    def _note_good_page(self, site: Site, page: GoodPage) -> None:
        pages = self.politeness.state_of(site.origin).good_pages
        pages[site.origin] = [*pages.get(site.origin, ()), page][-GOOD_PAGES:]

    def _release(self, site: Site, but: int = 0, is_up: bool = False) -> None:
        """If the site is up, a page that was good and has failed in a way that may pass gets one more turn."""
        while len(site.held) > but:
            request, likeness = site.held.pop(0)
            may_work = is_up and request.last_page and likeness.reply.transient and not self.rules.settings.only_census
            if may_work and request.url not in site.asked_again:
                site.asked_again.add(request.url)
                self.again(request)
                continue
            if likeness.is_html and site.in_a_row == 1:
                self._note_good_page(site, likeness.as_good_page())
            site.has_progress = True
            self.keep(request, likeness.reply)

    def _check(self, site: Site) -> Coroutine[None]:
        with self.scheduler.claim(site), suppress(HostClosed):
            if not (refused := (yield from self._refused_control(site))):
                site.suspensions_at_good_page = site.suspensions
                return self._release(site, is_up=True)
            site.suspensions += 1
            yield from self._wait_out(site, *refused)
        site.form = None
        while site.held:
            self.again(site.held.pop().request)

    def _refused_control(self, site: Site) -> Coroutine[tuple[GoodPage, Likeness] | None]:
        """A good page that now gets the held answer, and that answer."""
        if (own := self._own_control(site)) and (answer := (yield from self._refusal_of(own, site))):
            return own, answer
        # One page may be public, or cached. Where much is at stake, a sample of the site's known pages decides.
        changed = [held.request for held in site.held if held.is_changed and held.likeness.title != site.own_title]
        leads_on = any((last := request.last_page) and (last.children or last.target) for request in changed)
        if (own or site.own_title) and not (leads_on or (changed and site.in_a_row >= MANY)):
            return None
        if all(held.likeness.reply.status in GONE for held in site.held) and all(each.depth for each in changed):
            return None
        return (yield from self._refused_sample(site, public_share=0 if own else PUBLIC_SHARE))

    def _refused_sample(self, site: Site, public_share: float) -> Coroutine[tuple[GoodPage, Likeness] | None]:
        """The same for the last crawl's pages, if no more than that share of them are still good."""
        state = self.politeness.state_of(site.origin)
        seen = {page.url for page in state.good_pages.get(site.origin, ())}
        known = self._sample(site.origin)
        sample = self._controls(site, (page for page in known if page.url not in seen))
        in_any_form = bool(public_share) and len(sample) >= LEAST_SAMPLE
        refused, good = None, 0
        for page in sample:
            if answer := (yield from self._refusal_of(page, site, in_any_form)):
                refused = page, answer
                continue
            known.insert(0, known.pop(known.index(page)))  # so that the next check needs fewer requests
            if (good := good + 1) > public_share * (len(sample) + 1):  # with the page that is held
                site.own_title = site.held[-1].likeness.title or site.own_title
                return None
        return refused

    def _sample(self, origin: str) -> list[GoodPage]:
        """An origin that had no pages may have redirected to https, or to its name with or without www."""
        name, states = without_www(host_of(f"{origin}/")), self.politeness.states
        samples = [states[host].sample for host in (name, f"www.{name}") if host in states]
        others = (pages for sample in samples for pages in sample.values())
        return self.politeness.state_of(origin).sample.get(origin) or next(others, [])

    def _own_control(self, site: Site) -> GoodPage | None:
        """The latest page that was good in this crawl, and can serve."""
        good = self.politeness.state_of(site.origin).good_pages.get(site.origin, [])
        return next(iter(self._controls(site, reversed(good))), None)

    def _controls(self, site: Site, pages: Iterable[GoodPage]) -> list[GoodPage]:
        """Those that were not like the held answers to begin with."""
        return [
            page
            for page in pages
            if not any(held.resembles(page) for held in site.held)
            and not self.rules.check(page.url, host_of(page.url), 1, 0, "redirect", None, False, False)
        ]

    def _refusal_of(self, page: GoodPage, site: Site, in_any_form: bool = True) -> Coroutine[Likeness | None]:
        """The page's answer, if that is no longer the page but one of the held ones, or else another refusal."""
        request = CrawlRequest(page.url, host_of(page.url), 1, None, 0, "a", False)
        reply = yield from self.downloader.download(request, "control")
        if not isinstance(reply, Reply):
            if reply[0] == "host_down" and origin_of(page.url) == site.origin:
                raise HostClosed
            return None
        answer = Likeness(page.url, reply)
        held = [each.likeness for each in site.held]
        is_refused = any(answer.has_replaced(page, other) or (in_any_form and answer.backs_up(other)) for other in held)
        return answer if is_refused else None

    def _wait_out(self, site: Site, page: GoodPage, answer: Likeness) -> Coroutine[None]:
        patience = Patience(self.politeness, site.origin, CAUSE, self.politeness.now)
        is_back = False
        while patience.left and not is_back and site.suspensions - site.suspensions_at_good_page <= MOST_SUSPENSIONS:
            yield from patience.sleep()
            is_back = not (yield from self._refusal_of(page, site))
        self.downloader.robots.distrust(site.origin)
        if not is_back:
            patience.renew()
            why = f"pages that were good now give {answer}"
            is_down = (answer.reply.status or 500) // 100 == 5
            self.politeness.state_of(site.origin).given_up[site.origin] = why if is_down else f"{CAUSE}: {why}"
