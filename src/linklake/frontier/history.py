"""What earlier crawls in the lake know, put beside the frontier so that a crawl need not fetch it again."""

import json
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from linklake.frontier.request import CachedResponse, CrawlRequest, ReusableAnswer
from linklake.frontier.store import Frontier
from linklake.lake.catalog import ALL_COLUMNS, NUMBERED, scan, statement
from linklake.lake.contents import Contents
from linklake.lake.crawls import CrawlRecord
from linklake.lake.manifest import crawl_of

PRIVATE_HEADERS = "private_headers"
HEADER_SETTINGS = {"user-agent": "user_agent", "from": "contact"}
UNKNOWN = ("accept-language", "authorization", "cookie")  # what a crawl of version 0.1 may have sent
DIFFERING = pa.schema({"crawl_id": pa.int32(), "names": pa.list_(pa.string()), "is_alike": pa.bool_()})


class History:
    def __init__(self, frontier: Frontier, record: CrawlRecord) -> None:
        self.db, self.catalog, settings = frontier.db, frontier.catalog, frontier.settings
        self._lookups: dict[str, Callable[..., object]] = {}  # by the field of a request, which also names the table
        self._contents = Contents(frontier.lake)
        if not (self._contents.published("pages") and (bodies := self._contents.published("bodies"))):
            return
        self.db.register("_differing", _differing_requests(frontier, record.stored_settings))
        blanks = {"bodies": scan(bodies, NUMBERED), "max_size": settings.max_size}
        # Older crawls would only add to the cost of each night's. A rendered page can change though its HTML does not.
        recent = statement("frontier/recent_crawls")
        if not settings.render and (pages := self._files("pages", recent)):
            links = self._files("links", recent) or scan(self._contents.published("links")[:1], NUMBERED)
            self._add("cached", CachedResponse, statement("frontier/cached", **blanks, pages=pages, links=links))
        if settings.reuse is not None:
            oldest = time.time() - settings.reuse
            if pages := self._files("pages", f"select crawl_id from _crawls where epoch(finished_at) >= {oldest}"):
                self._add(
                    "reusable", ReusableAnswer, statement("frontier/reusable", **blanks, pages=pages, oldest=oldest)
                )
        if settings.content and (pages := self._files("pages", recent)):
            self._add("known_content", str, statement("frontier/known_contents", pages=pages))

    @property
    def is_reusing(self) -> bool:
        return "reusable" in self._lookups

    def annotate(self, requests: list[CrawlRequest]) -> list[CrawlRequest]:
        if self._lookups and requests:
            self.db.register("asked", pa.table({"url": [request.url for request in requests]}))
            for field, make in self._lookups.items():
                query = f"select url, {field}.* exclude (key) from asked join {field} on key = md5_number(url)"
                found: dict[str, Any] = {url: make(*values) for url, *values in self.db.execute(query).fetchall()}
                requests = [request._replace(**{field: found.get(request.url)}) for request in requests]  # type: ignore[arg-type]
        return requests

    def _files(self, table: str, crawls: str) -> str | None:
        """SQL that reads the table's files of the crawls that this query gives."""
        chosen = {crawl_id for (crawl_id,) in self.catalog.execute(crawls).fetchall()}
        files = [path for path in self._contents.published(table) if crawl_of(path) in chosen]
        return scan(files, NUMBERED + ALL_COLUMNS) if files else None

    def _add(self, field: str, make: Callable[..., object], query: str) -> None:
        self.catalog.execute(f"create table {field} as {query}")
        self._lookups[field] = make


def private_headers(before: dict[str, Any], now: dict[str, Any], names: set[str]) -> dict[str, list[str]]:
    """For a crawl's stored settings: the request headers whose values cannot be told from them, over all its runs."""
    changed = {header for header, name in HEADER_SETTINGS.items() if before and before.get(name) != now[name]}
    return {PRIVATE_HEADERS: sorted({*before.get(PRIVATE_HEADERS, UNKNOWN if before else ()), *changed, *names})}


def _differing_requests(frontier: Frontier, now: dict[str, Any]) -> pa.Table:
    """For each earlier crawl, the request headers that may differ from this one's, and whether it asked alike."""
    rows = []
    for crawl_id, settings in frontier.catalog.execute("select crawl_id, settings from crawls").fetchall():
        before = json.loads(settings)
        names = private_headers(before, now, set(now[PRIVATE_HEADERS]))[PRIVATE_HEADERS]
        rows.append({"crawl_id": crawl_id, "names": names, "is_alike": _is_alike(before, now)})
    return pa.Table.from_pylist(rows, DIFFERING)


def _is_alike(before: dict[str, Any], now: dict[str, Any]) -> bool:
    """A page for members is another page, whatever Vary says. So is a rendered one, which version 0.1 did not store."""
    is_rendered_alike = before.get("render") == now["render"] and ("reuse" in before or not now["render"])
    return is_rendered_alike and before.get(PRIVATE_HEADERS, []) == now[PRIVATE_HEADERS]


def without_old_entries(frontier: Frontier, paths: pa.Table) -> pa.Table:
    """For a feed crawl. An entry that got no answer or a server's error is tried again."""
    frontier.db.register("paths", paths)
    answered = f"select _upper_escapes(url) from all_pages where crawl_id < {frontier.crawl_id} and status < 500"
    frontier.catalog.provide(answered)
    return frontier.db.sql(f"from paths where via <> 'entry' or url not in ({answered})").to_arrow_table()
