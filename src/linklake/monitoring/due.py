"""What a monitor run does next. Sites are crawled in groups, so that many hosts are fetched at once."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from linklake.lake import crawls
from linklake.lake.catalog import statement
from linklake.lake.crawls import CrawlRecord, now
from linklake.monitoring.schedule import FIRST_RETRY, Site, SiteSchedule
from linklake.urls.normalize import host_of, origin_of

GROUP = 500
FEEDS_PER_SITE = 10  # the shallowest; a blog may have one for each post's comments


@dataclass
class DueCrawl:
    kind: str  # of its crawl
    since: datetime
    sites: list[Site]
    seeds: list[str]
    feed_sites: dict[str, str] = field(default_factory=dict)  # the site of each feed
    unfinished: CrawlRecord | None = None


def due_crawls(schedule: SiteSchedule) -> Iterator[DueCrawl]:
    """The longest overdue first. A site gets one crawl in a run, and what falls due meanwhile waits for the next."""
    due_sites = DueSites(schedule)
    while due := min(due_sites.candidates(), key=lambda due: due.since, default=None):
        due_sites.take(due)
        yield due


class DueSites:
    def __init__(self, schedule: SiteSchedule) -> None:
        self.schedule, self.catalog, self.settings = schedule, schedule.catalog, schedule.settings
        self.visited, moment = False, now()
        self.resumable = [
            self._resuming(crawl) for crawl in crawls.unfinished(self.catalog.lake) if crawl.kind == "full"
        ]
        held = {site.site for due in self.resumable for site in due.sites}
        order = {origin: number for number, origin in enumerate(schedule.listed)}
        free = [site for site in schedule.sites.values() if site.crawl_enabled and site.site not in held]
        free.sort(key=lambda site: order.get(site.site, len(order)))
        self.due: dict[str, list[Site]] = {"full": [], "feed": []}
        for site in free:
            if kind := next((kind for kind in self.due if (_due_at(site, kind) or moment) < moment), None):
                self.due[kind].append(site)
        self.feeds = self._feeds() if self.due["feed"] else {}
        for site in self.due["feed"]:
            if not any(map(self.feeds.get, site.homes)):
                site.next_feed_crawl = moment + timedelta(seconds=self.settings.feed_interval)
        self.due["feed"] = [site for site in self.due["feed"] if any(map(self.feeds.get, site.homes))]
        for kind, sites in self.due.items():
            sites.sort(key=lambda site: _waiting_since(site, kind))
        schedule.save()

    def candidates(self) -> Iterator[DueCrawl]:
        yield from self.resumable
        if sites := self.due["full"][:GROUP]:
            yield DueCrawl("full", _waiting_since(sites[0], "full"), sites, self._seeds(sites))
        if sites := self.due["feed"][:GROUP]:
            feed_sites = {url: home for site in sites for home in site.homes for url in self.feeds.get(home, ())}
            yield DueCrawl("feed", _waiting_since(sites[0], "feed"), sites, list(feed_sites), feed_sites)
        if not self.visited and (queue := list(itertools.islice(self._new_sites(), self.settings.max_new_sites))):
            yield DueCrawl("visit", queue[0][1], [], [f"{origin}/" for origin, _ in queue])

    def take(self, due: DueCrawl) -> None:
        if due.unfinished:
            self.resumable.remove(due)
        elif due.kind == "visit":
            self.visited, due.sites = True, [self.schedule[origin_of(seed)] for seed in due.seeds]
        else:
            del self.due[due.kind][:GROUP]

    def _resuming(self, crawl: CrawlRecord) -> DueCrawl:
        done = self.catalog.execute(f"select site from full_crawls where crawl_id = {crawl.crawl_id}").fetchall()
        finished = {site for (site,) in done}
        seeds = [seed for seed in crawl.seeds if self.schedule[origin_of(seed)].crawl_enabled]
        sites = [self.schedule[origin] for origin in dict.fromkeys(map(origin_of, seeds)) if origin not in finished]
        since = min((_waiting_since(site, "full") for site in sites), default=crawl.started_at)
        return DueCrawl("full", since, sites, seeds, unfinished=crawl)

    def _seeds(self, sites: list[Site]) -> list[str]:
        return [seed for site in sites for seed in self.schedule.seeds(site)]

    def _feeds(self) -> dict[str, list[str]]:
        """By site, those that were still there at its last full crawl."""
        current = "crawl_id >= (select max(crawl_id) from full_crawls where full_crawls.site = feeds.site)"
        feeds: dict[str, list[str]] = defaultdict(list)
        for site, url in self.catalog.execute(
            f"select site, url from feeds where {current} order by depth, url"
        ).fetchall():
            feeds[site] += [url] if len(feeds[site]) < FEEDS_PER_SITE else []
        return feeds

    def _new_sites(self) -> Iterator[tuple[str, datetime]]:
        taken = {host for site in self.schedule.sites.values() if site.crawl_enabled for host in site.hosts}
        query = statement(
            "monitoring/new_sites", revisit_interval=self.settings.revisit_interval, first_retry=FIRST_RETRY
        )
        for origin, since in self.catalog.execute(query).fetchall():
            if host_of(f"{origin}/") not in taken and self.schedule.lists.allowed(origin) is not False:
                yield origin, since


def _due_at(site: Site, kind: str) -> datetime | None:
    return site.next_full_crawl if kind == "full" else site.next_feed_crawl


def _waiting_since(site: Site, kind: str) -> datetime:
    """A site whose crawl was stopped stays due, but goes behind those that were waiting then."""
    return max(filter(None, [_due_at(site, kind), site.visited_at]))
