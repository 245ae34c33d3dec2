"""Brings `sites`, `feeds` and `site_links` up to date from a crawl's pages. Doing it twice changes nothing."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa

from linklake.frontier.store import Frontier
from linklake.inputs.site_lists import SiteLists
from linklake.lake.catalog import ALL_COLUMNS, NUMBERED, scan, statement
from linklake.lake.crawls import now
from linklake.lake.schema import FEEDS, SITE_LINKS, SITES
from linklake.lake.snapshots import amend, rows_of
from linklake.sites.start_pages import read_start_pages
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, origin_of
from linklake.workers.limits import run_limited
from linklake.workers.pools import WorkerPools

Row = dict[str, Any]
PAGES_AT_ONCE = 200
PROFILED = """
    url, parent_url, depth, place, hops, fetched_at, status, error, redirect_url, kind, content_hash, text_hash, title,
    declared_lang, lang, word_count
"""
SEEN = ("site", "host", "domain", "crawl_id", "first_seen", "allowed", "error")
EARLIEST = {"first_seen": "least(old.first_seen, new.first_seen)"}
UNSCHEDULED = {name: f"coalesce(old.{name}, false)" for name in ("crawl_enabled", "crawl_active")}
MONITORS_ERROR = {"error": "if(old.visited_at is null, new.error, old.error)"}  # it follows the start page's redirects


class Profiler:
    """`kind` is the crawl's, and `feed_sites` gives the site of each seed of a feed crawl."""

    def __init__(
        self, frontier: Frontier, pools: WorkerPools, lists: SiteLists, kind: str, feed_sites: Mapping[str, str]
    ) -> None:
        self.frontier, self.pools, self.lists, self.kind, self.feed_sites = frontier, pools, lists, kind, feed_sites
        self.catalog, self.lake, self.crawl_id = frontier.catalog, frontier.lake, frontier.crawl_id
        parts = self.lake.live_parts("pages", self.crawl_id)
        self.tables = {
            table: scan((self.lake.live / table / part.name for part in parts), options=ALL_COLUMNS + NUMBERED)
            for table in ("links", "bodies")
            if parts
        }
        if parts:
            self.tables |= {"pages": "_profiled", "headers": scan(parts, options=ALL_COLUMNS)}

    def profile(self) -> None:
        if not self.tables:
            return
        pages = self.frontier.settled_pages(self.lake.live_parts("pages", self.crawl_id))
        self.catalog.execute(f"create or replace temp table _profiled as select {PROFILED} from {pages}")
        self.catalog.connection.register("listings", self.frontier.listings(self.tables["pages"]))
        if self.kind != "feed":  # which sees too little of a site
            self._note_sites()
            self._amend_sites(self._profiles())
            amend(self.catalog, SITES, ["site"], self._query("boilerplate").to_arrow_table())
        self._note_listings()
        partly = {"links": "greatest(old.links, new.links)", "texts": "coalesce(old.texts, new.texts)"}
        merges = EARLIEST | (partly if self.kind in ("feed", "visit") else {})
        amend(
            self.catalog, SITE_LINKS, ["source_site", "target_site"], self._query("site_links").to_arrow_table(), merges
        )

    def _query(self, name: str) -> Any:
        return self.catalog.query(statement(f"sites/{name}", **self.tables, crawl_id=self.crawl_id))

    def _note_sites(self) -> None:
        asked, rows = self._query("origins").to_arrow_table().to_pylist(), []
        blocked = self.frontier.blocked_sites() - {row["site"] for row in asked}
        asked += [{"site": site, "first_seen": now(), "url": None} for site in blocked]
        for row in asked:
            host = host_of(row["site"] + "/")
            if not row["url"] or self.frontier.rules.scope.covers(row["url"], host):
                known = {"host": host, "domain": domain_of(host), "allowed": self.lists.allowed(row["site"])}
                rows.append(row | known | {"crawl_id": self.crawl_id})
        merges = EARLIEST | UNSCHEDULED | ({} if self.kind == "crawl" else MONITORS_ERROR)
        amend(self.catalog, SITES, ["site"], rows_of(SITES, SEEN, rows), merges)

    def _profiles(self) -> list[Row]:
        pools, folder = self.pools, self.lake.work_folder(self.crawl_id)
        profiles: dict[str, Row] = {}

        def read(pages: pa.RecordBatch) -> None:
            job = partial(read_start_pages, pages.to_pylist(maps_as_pydicts="lossy"))
            profiles.update(run_limited(pools.parsers, job, folder / f"{id(pages)}.at"))

        batches = iter(self._query("start_pages").arrow(PAGES_AT_ONCE))
        with ThreadPoolExecutor(pools.size) as threads:  # a few batches at a time, to bound the memory
            while some := [batch for _, batch in zip(range(4 * pools.size), batches, strict=False)]:
                list(threads.map(read, some))
        return [
            {"site": site, "sitemaps": self.frontier.sitemaps_of(site) or []} | row for site, row in profiles.items()
        ]

    def _note_listings(self) -> None:
        listings = {row["url"]: row for row in self._query("listings").to_arrow_table().to_pylist()}
        sites: dict[str, Row] = defaultdict(lambda: {"sitemaps": [], "dates": []})
        feeds = []
        for url, row in listings.items():
            first = row  # the listing that a page or robots.txt named, before indexes and redirects
            while first["parent_url"] in listings and first["via"] in ("redirect", "sitemap_file"):
                first = listings[first["parent_url"]]
            site = self.feed_sites.get(first["url"]) or origin_of(first["parent_url"] or first["url"])
            sites[site]["dates"] += filter(None, [row["published_at"]])
            sites[site]["sitemaps"] += [url] if row["kind"] == "sitemap" else []
            if row["kind"] == "feed" or (
                first["via"] in ("feed", "seed") and not row["kind"] and not row["redirect_url"]
            ):
                feeds.append(row | {"site": site, "crawl_id": self.crawl_id})
        kept = {name: f"coalesce(new.{name}, old.{name})" for name in ("title", "latest_entry_at")}
        kept |= {"depth": "coalesce(old.depth, new.depth)"} if self.kind == "feed" else {}
        amend(self.catalog, FEEDS, ["site", "url"], rows_of(FEEDS, FEEDS.names, feeds), kept)
        known = {site for (site,) in self.catalog.execute("select site from sites").fetchall()} if sites else set()
        self._amend_sites(
            [
                {"site": site, "sitemaps": found["sitemaps"], "last_published_at": max(found["dates"], default=None)}
                for site, found in sites.items()
                if site in known
            ],
            sitemaps="list_sort(list_distinct(old.sitemaps || new.sitemaps))",
            last_published_at="greatest(old.last_published_at, new.last_published_at)",
        )

    def _amend_sites(self, rows: list[Row], **merges: str) -> None:
        if rows:
            amend(self.catalog, SITES, ["site"], rows_of(SITES, rows[0], rows), merges)
