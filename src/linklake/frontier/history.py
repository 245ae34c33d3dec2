"""What earlier crawls in the lake know, put beside the frontier so that a crawl need not fetch it again."""

import json
from typing import Any

import pyarrow as pa

from linklake.frontier.request import CachedResponse, CrawlRequest
from linklake.frontier.store import Frontier
from linklake.lake.catalog import NUMBERED, scan, statement
from linklake.lake.contents import Contents
from linklake.lake.crawls import CrawlRecord

PRIVATE_HEADERS = "private_headers"
HEADER_SETTINGS = {"user-agent": "user_agent", "from": "contact"}
UNKNOWN = ("accept-language", "authorization", "cookie")  # what a crawl of version 0.1 may have sent


class History:
    def __init__(self, frontier: Frontier, record: CrawlRecord) -> None:
        self.db, lake = frontier.db, frontier.lake
        pages, bodies = map(Contents(lake).published, ("pages", "bodies"))
        # A rendered page can change though its HTML does not.
        self.validating = bool(pages and bodies) and not frontier.settings.render
        if self.validating:
            tables = {"pages": scan(pages, options=NUMBERED), "bodies": scan(bodies, options=NUMBERED)}
            self.db.register("_differing", _differing_headers(frontier, record.stored_settings))
            query = statement("frontier/cached", **tables, max_size=frontier.settings.max_size)
            frontier.catalog.execute(f"create table cached as {query}")

    def annotate(self, requests: list[CrawlRequest]) -> list[CrawlRequest]:
        if not (self.validating and requests):
            return requests
        self.db.register("asked", pa.table({"url": [request.url for request in requests]}))
        found = self.db.execute("select url, cached.* exclude (key) from asked join cached on key = md5_number(url)")
        cached = {url: CachedResponse(*fields) for url, *fields in found.fetchall()}
        return [request._replace(cached=cached.get(request.url)) for request in requests]


def private_headers(before: dict[str, Any], now: dict[str, Any], names: set[str]) -> dict[str, list[str]]:
    """For a crawl's stored settings: the request headers whose values cannot be told from them, over all its runs."""
    changed = {header for header, name in HEADER_SETTINGS.items() if before and before.get(name) != now[name]}
    return {PRIVATE_HEADERS: sorted({*before.get(PRIVATE_HEADERS, UNKNOWN if before else ()), *changed, *names})}


def _differing_headers(frontier: Frontier, now: dict[str, Any]) -> pa.Table:
    """For each earlier crawl, the request headers that may differ from this one's."""
    crawls = frontier.catalog.execute("select crawl_id, settings from crawls").fetchall()
    own = set(now[PRIVATE_HEADERS])
    names = [private_headers(json.loads(settings), now, own)[PRIVATE_HEADERS] for _, settings in crawls]
    return pa.table({"crawl_id": [crawl_id for crawl_id, _ in crawls], "names": pa.array(names, pa.list_(pa.string()))})


def without_old_entries(frontier: Frontier, paths: pa.Table) -> pa.Table:
    """For a feed crawl. An entry that got no answer or a server's error is tried again."""
    frontier.db.register("paths", paths)
    answered = f"select _upper_escapes(url) from all_pages where crawl_id < {frontier.crawl_id} and status < 500"
    frontier.catalog.provide(answered)
    return frontier.db.sql(f"from paths where via <> 'entry' or url not in ({answered})").to_arrow_table()
