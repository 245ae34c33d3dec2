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
    next_feed_crawl: datetime | None = None
    visited_at: datetime | None = None
    redirects_to: str | None = None
    error: str | None = None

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
        retry_before = moment - timedelta(seconds=self.settings.revisit_interval)
        for site in self.sites.values():
            site.allowed = self.lists.allowed(site.site)
            # A site that only leads to another, or shares a listed site's host, would be crawled twice.
            its_own = site.host not in taken and (site.next_full_crawl or not site.redirects_to)
            found = site.visited_at and its_own and (site.allowed or site.site in matching)
            failed_lately = site.error and site.visited_at and site.visited_at > retry_before
            site.crawl_enabled = bool(
                (site.site in self.listed or found) and site.allowed is not False and not failed_lately
            )
            site.crawl_active = False
            if site.crawl_enabled and not site.next_full_crawl:
                site.next_full_crawl = moment
        self.save()

    def save(self) -> None:
        changed = {name: dict(vars(site)) for name, site in self.sites.items() if vars(site) != self._saved.get(name)}
        rows = rows_of(SITES, COLUMNS, list(changed.values()))
        amend(self.catalog, SITES, ["site"], rows, {"first_seen": "least(old.first_seen, new.first_seen)"})
        self._saved |= changed
