"""What a run knows of the hosts before its first request, by which it judges an outage or a block."""

import copy
import itertools
import time
from dataclasses import replace

from linklake.crawling.session import Session
from linklake.fetch.controls import GOOD_PAGES
from linklake.fetch.downloader import Downloader, EarlierRuns
from linklake.fetch.fetching import Fetching
from linklake.fetch.politeness.budget import RequestBudget
from linklake.fetch.politeness.outages import WITNESSES, Outages
from linklake.fetch.politeness.pauses import Politeness
from linklake.fetch.politeness.retries import Retrier
from linklake.frontier.history import History
from linklake.frontier.request import GoodPage
from linklake.frontier.store import Frontier
from linklake.urls.normalize import host_of, origin_of


def start_fetching(session: Session, frontier: Frontier, history: History) -> Fetching:
    is_direct, rules, settings = session.access.proxies.is_direct, frontier.ahead.rules, frontier.rules.settings
    budget = RequestBudget(frontier.requests_by_host() if settings.only_census else None)
    politeness = Politeness(settings, session.hosts.states, is_direct, session.unseen_since, time.monotonic(), budget)
    retrier = Retrier(politeness, Outages(politeness, _recall_hosts(frontier, history, session)))
    own_rules = replace(rules, scope=copy.deepcopy(rules.scope))  # the frontier's belong to another thread
    earlier = EarlierRuns(
        history.started_at.timestamp(),
        frontier.asked_for_404() if settings.soft_404 else (),
        frontier.site_files() if settings.census else {},
        () if settings.only_census else frontier.first_seeds(),
    )
    return Fetching(Downloader(own_rules, retrier, earlier), session.folder)


def _recall_hosts(frontier: Frontier, history: History, session: Session) -> list[str]:
    """Note the origins that have answered in this crawl. Returns a few of those, or of seeds that worked before."""
    for origin, pages in _by_origin(history.sample).items():
        session.hosts.of(origin).sample[origin] = pages
    for origin, pages in _by_origin(frontier.good_pages(GOOD_PAGES)).items():
        session.hosts.of(origin).good_pages[origin] = pages
    for origin in (answered := frontier.answered_sites()):
        session.hosts.of(origin).note_answer(origin)
    seeds = (site for site in frontier.working_sites() if host_of(f"{site}/") in session.seed_hosts)
    allowed = (site for site in itertools.chain(answered, seeds) if not frontier.rules.block.entry_for(f"{site}/"))
    return list(itertools.islice(allowed, WITNESSES + 1))


def _by_origin(pages: list[GoodPage]) -> dict[str, list[GoodPage]]:
    grouped: dict[str, list[GoodPage]] = {}
    for page in pages:
        grouped.setdefault(origin_of(page.url), []).append(page)
    return grouped
