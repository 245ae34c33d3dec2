"""The sites that monitor knows: which of them it crawls, and when. They live in the `sites` table."""

from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta

from linklake.inputs.site_lists import SiteLists
from linklake.lake.catalog import Catalog
from linklake.lake.crawls import now
from linklake.lake.schema import SITES
from linklake.lake.snapshots import amend, rows_of
from linklake.settings import MonitorSettings
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, origin_of

FIRST_RETRY = 600  # seconds after a site has failed
SOONER, LATER = 0.8, 1.4  # as in Nutch's adaptive schedule


@dataclass
class Site:
    site: str
    host: str
    domain: str
    first_seen: datetime = field(default_factory=now)
    allowed: bool | None = None
    crawl_enabled: bool = False
    crawl_active: bool = False
    next_full_crawl: datetime | None = None
    full_interval: float | None = None
    next_feed_crawl: datetime | None = None
    visited_at: datetime | None = None
    redirects_to: str | None = None
    error: str | None = None
    failing_since: datetime | None = None

    @property
    def homes(self) -> list[str]:
        """The origins on which its pages are."""
        return [self.site, *filter(None, [self.redirects_to])]

    @property
    def hosts(self) -> set[str]:
        return {host_of(f"{home}/") for home in self.homes}


COLUMNS = [column.name for column in fields(Site)]


class SiteSchedule:
    def __init__(self, catalog: Catalog, settings: MonitorSettings, lists: SiteLists) -> None:
        self.catalog, self.settings, self.lists = catalog, settings, lists
        self.listed: dict[str, list[str]] = {}  # the allow list's URLs, by site
        for url in lists.allow.urls:
            self.listed.setdefault(origin_of(url), []).append(url)
        self.sites: dict[str, Site] = {}
        self._saved: dict[str, dict[str, object]] = {}

    def __getitem__(self, origin: str) -> Site:
        if origin not in self.sites:
            host = host_of(f"{origin}/")
            self.sites[origin] = Site(origin, host, domain_of(host), allowed=self.lists.allowed(origin))
        return self.sites[origin]

    def seeds(self, site: Site) -> list[str]:
        return self.listed.get(site.site, [f"{site.site}/"])

    def review(self) -> None:
        """Read the sites, release them all, and enable those that the lists and --languages now ask for."""
        rows = self.catalog.query(f"select {', '.join(COLUMNS)} from sites").to_arrow_table().to_pylist()
        self._saved = {row["site"]: row for row in rows}
        self.sites = {row["site"]: Site(**row) for row in rows}
        in_languages = "select site from sites where list_has_any(languages, ?)"
        matching = {site for (site,) in self.catalog.execute(in_languages, [self.settings.languages]).fetchall()}
        taken = {host for origin in self.listed for host in self[origin].hosts}
        moment = now()
        for site in self.sites.values():
            site.allowed = self.lists.allowed(site.site)
            # A site that only leads to another, or shares a listed site's host, would be crawled twice.
            its_own = site.host not in taken and (site.next_full_crawl or not site.redirects_to)
            found = site.visited_at and its_own and (site.allowed or site.site in matching)
            site.crawl_enabled = bool((site.site in self.listed or found) and site.allowed is not False)
            site.crawl_active = False
            if site.crawl_enabled and not site.next_full_crawl:
                site.next_full_crawl = self.retry_at(site) if site.failing_since else moment
        self.save()

    def interval(self, site: Site) -> timedelta:
        return timedelta(seconds=self.settings.bounded(site.full_interval or self.settings.full_interval))

    def adapt(self, changed: set[str], since: datetime) -> None:
        """Move the interval of each site whose full crawl has finished since that time, and was not its first."""
        query = f"select site from full_crawls group by site having count(*) > 1 and max(finished_at) >= '{since}'"
        recrawled = {site for (site,) in self.catalog.execute(query).fetchall()}
        is_wanted = self.settings.min_interval is not None or self.settings.max_interval is not None
        for site in self.sites.values():
            if site.crawl_enabled and site.visited_at and not site.error and recrawled.intersection(site.homes):
                factor = SOONER if changed.intersection(site.homes) else LATER
                site.full_interval = (
                    self.settings.bounded(self.interval(site).total_seconds() * factor) if is_wanted else None
                )
                site.next_full_crawl = site.visited_at + self.interval(site)
        self.save()

    def retry_at(self, site: Site) -> datetime:
        """Each wait is longer than all before it together, up to the intervals."""
        tried_at, settings = site.visited_at or now(), self.settings
        failing_for = (tried_at - (site.failing_since or tried_at)).total_seconds()
        wait = min(FIRST_RETRY, settings.feed_interval) + failing_for
        return tried_at + timedelta(seconds=min(wait, settings.revisit_interval, settings.full_interval))

    def failing(self) -> list[str]:
        """In words, the monitored sites whose last try has failed."""
        return [
            f"{site.site} ({site.error}), to be tried again after {site.next_full_crawl:%Y-%m-%d %H:%M} UTC"
            for site in self.sites.values()
            if site.crawl_enabled and site.failing_since
        ]

    def save(self) -> None:
        changed = {name: dict(vars(site)) for name, site in self.sites.items() if vars(site) != self._saved.get(name)}
        rows = rows_of(SITES, COLUMNS, list(changed.values()))
        amend(self.catalog, SITES, ["site"], rows, {"first_seen": "least(old.first_seen, new.first_seen)"})
        self._saved |= changed
