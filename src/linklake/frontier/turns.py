"""What a monitor run does next. Sites take their turn in groups, so that many hosts are fetched at once."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from linklake.frontier.roster import Roster, Site
from linklake.lake import crawls
from linklake.lake.catalog import statement
from linklake.lake.crawls import Crawl, now
from linklake.web.urls import host_of, origin_of

GROUP = 500
FEEDS_PER_SITE = 10  # the shallowest; a blog may have one for each post's comments


@dataclass
class Turn:
    kind: str  # of its crawl
    since: datetime
    sites: list[Site]
    seeds: list[str]
    owners: dict[str, str] = field(default_factory=dict)  # the site of each feed
    earlier: Crawl | None = None


def due_turns(roster: Roster) -> Iterator[Turn]:
    """The longest overdue first. A site gets one turn in a run, and what falls due meanwhile waits for the next."""
    agenda = Agenda(roster)
    while turn := min(agenda.candidates(), key=lambda turn: turn.since, default=None):
        agenda.strike(turn)
        yield turn


class Agenda:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.catalog, self.settings = roster, roster.catalog, roster.settings
        self.visited, moment = False, now()
        self.resumable = [
            self._resuming(crawl) for crawl in crawls.unfinished(self.catalog.lake) if crawl.kind == "full"
        ]
        held = {site.site for turn in self.resumable for site in turn.sites}
        order = {origin: number for number, origin in enumerate(roster.listed)}
        free = [site for site in roster.sites.values() if site.crawl_enabled and site.site not in held]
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
        roster.save()

    def candidates(self) -> Iterator[Turn]:
        yield from self.resumable
        if sites := self.due["full"][:GROUP]:
            yield Turn("full", _waiting_since(sites[0], "full"), sites, self._seeds(sites))
        if sites := self.due["feed"][:GROUP]:
            owners = {url: home for site in sites for home in site.homes for url in self.feeds.get(home, ())}
            yield Turn("feed", _waiting_since(sites[0], "feed"), sites, list(owners), owners)
        if not self.visited and (queue := list(itertools.islice(self._queue(), self.settings.max_new_sites))):
            yield Turn("visit", queue[0][1], [], [f"{origin}/" for origin, _ in queue])

    def strike(self, turn: Turn) -> None:
        if turn.earlier:
            self.resumable.remove(turn)
        elif turn.kind == "visit":
            self.visited, turn.sites = True, [self.roster[origin_of(seed)] for seed in turn.seeds]
        else:
            del self.due[turn.kind][:GROUP]

    def _resuming(self, crawl: Crawl) -> Turn:
        done = self.catalog.execute(f"select site from full_crawls where crawl_id = {crawl.crawl_id}").fetchall()
        finished = {site for (site,) in done}
        seeds = [seed for seed in crawl.seeds if self.roster[origin_of(seed)].crawl_enabled]
        sites = [self.roster[origin] for origin in dict.fromkeys(map(origin_of, seeds)) if origin not in finished]
        since = min((_waiting_since(site, "full") for site in sites), default=crawl.started_at)
        return Turn("full", since, sites, seeds, earlier=crawl)

    def _seeds(self, sites: list[Site]) -> list[str]:
        return [seed for site in sites for seed in self.roster.seeds(site)]

    def _feeds(self) -> dict[str, list[str]]:
        """By site, those that were still there at its last full crawl."""
        current = "crawl_id >= (select max(crawl_id) from full_crawls where full_crawls.site = feeds.site)"
        feeds: dict[str, list[str]] = defaultdict(list)
        for site, url in self.catalog.execute(
            f"select site, url from feeds where {current} order by depth, url"
        ).fetchall():
            feeds[site] += [url] if len(feeds[site]) < FEEDS_PER_SITE else []
        return feeds

    def _queue(self) -> Iterator[tuple[str, datetime]]:
        taken = {host for site in self.roster.sites.values() if site.crawl_enabled for host in site.hosts}
        query = statement("frontier/queue", revisit_interval=self.settings.revisit_interval)
        for origin, since in self.catalog.execute(query).fetchall():
            if host_of(f"{origin}/") not in taken and self.roster.lists.allowed(origin) is not False:
                yield origin, since


def _due_at(site: Site, kind: str) -> datetime | None:
    return site.next_full_crawl if kind == "full" else site.next_feed_crawl


def _waiting_since(site: Site, kind: str) -> datetime:
    """A site whose crawl was stopped stays due, but goes behind those that were waiting then."""
    return max(filter(None, [_due_at(site, kind), site.visited_at]))
