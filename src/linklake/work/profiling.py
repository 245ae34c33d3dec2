"""Brings `sites`, `feeds` and `site_links` up to date from a crawl's pages. Doing it twice changes nothing."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa

from linklake.lake.catalog import scan, statement
from linklake.lake.schema import FEEDS, SITE_LINKS, SITES
from linklake.lake.snapshots import amend, rows_of
from linklake.web.domains import domain_of
from linklake.web.urls import host_of, origin_of
from linklake.work.fuse import compute_fused
from linklake.work.run import Run
from linklake.work.start_pages import read_start_pages

Row = dict[str, Any]
PAGES_AT_ONCE = 50
SEEN = ("site", "host", "domain", "crawl_id", "first_seen", "allowed", "error")
EARLIEST = {"first_seen": "least(old.first_seen, new.first_seen)"}
UNSCHEDULED = {name: f"coalesce(old.{name}, false)" for name in ("crawl_enabled", "crawl_active")}


class Profiler:
    def __init__(self, run: Run) -> None:
        self.run, self.catalog = run, run.frontier.catalog
        parts = run.lake.live_parts("pages", run.crawl_id)
        self.tables = {
            table: scan((run.lake.live / table / part.name for part in parts), options=", filename = true")
            for table in ("pages", "links", "bodies")
            if parts
        }

    def profile(self) -> None:
        if not self.tables:
            return
        if self.run.job.kind != "feed":  # which sees too little of a site
            self._note_sites()
            self._amend_sites(self._profiles())
            amend(self.catalog, SITES, ["site"], self._query("boilerplate").to_arrow_table())
        self._note_listings()
        partly = {"links": "greatest(old.links, new.links)", "texts": "coalesce(old.texts, new.texts)"}
        merges = EARLIEST | (partly if self.run.job.kind in ("feed", "visit") else {})
        amend(
            self.catalog, SITE_LINKS, ["source_site", "target_site"], self._query("site_links").to_arrow_table(), merges
        )

    def _query(self, name: str) -> Any:
        return self.catalog.query(statement(f"work/{name}", **self.tables, crawl_id=self.run.crawl_id))

    def _note_sites(self) -> None:
        run, rows = self.run, []
        for row in self._query("origins").to_arrow_table().to_pylist():
            host = host_of(row["site"] + "/")
            if not row["url"] or run.frontier.rules.scope.covers(row["url"], host):
                known = {"host": host, "domain": domain_of(host), "allowed": run.job.lists.allowed(row["site"])}
                rows.append(row | known | {"crawl_id": run.crawl_id})
        amend(self.catalog, SITES, ["site"], rows_of(SITES, SEEN, rows), EARLIEST | UNSCHEDULED)

    def _profiles(self) -> list[Row]:
        crew, room = self.run.shift.crew, self.run.lake.workroom(self.run.crawl_id)
        profiles: dict[str, Row] = {}

        def read(pages: pa.RecordBatch) -> None:
            job = partial(read_start_pages, pages.to_pylist(maps_as_pydicts="lossy"))
            profiles.update(compute_fused(crew, job, room / f"{id(pages)}.at"))

        batches = iter(self._query("start_pages").to_arrow_reader(PAGES_AT_ONCE))
        with ThreadPoolExecutor(crew.size) as threads:  # a few batches at a time, since bodies are large
            while some := [batch for _, batch in zip(range(4 * crew.size), batches, strict=False)]:
                list(threads.map(read, some))
        hosts = self.run.shift.hosts
        return [{"site": site, "sitemaps": hosts.sitemaps(site) or []} | row for site, row in profiles.items()]

    def _note_listings(self) -> None:
        listings = {row["url"]: row for row in self._query("listings").to_arrow_table().to_pylist()}
        sites: dict[str, Row] = defaultdict(lambda: {"sitemaps": [], "dates": []})
        feeds = []
        for url, row in listings.items():
            first = row  # the listing that a page or robots.txt named, before indexes and redirects
            while first["parent_url"] in listings and first["via"] in ("redirect", "sitemap_file"):
                first = listings[first["parent_url"]]
            site = self.run.job.owners.get(first["url"]) or origin_of(first["parent_url"] or first["url"])
            sites[site]["dates"] += filter(None, [row["published_at"]])
            sites[site]["sitemaps"] += [url] if row["kind"] == "sitemap" else []
            if row["kind"] == "feed" or (
                first["via"] in ("feed", "seed") and not row["kind"] and not row["redirect_url"]
            ):
                feeds.append(row | {"site": site, "crawl_id": self.run.crawl_id})
        kept = {name: f"coalesce(new.{name}, old.{name})" for name in ("title", "latest_entry_at")}
        kept |= {"depth": "coalesce(old.depth, new.depth)"} if self.run.job.kind == "feed" else {}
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
