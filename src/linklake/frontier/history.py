"""What earlier crawls in the lake know, put beside the frontier so that a crawl need not fetch it again."""

import json
import time
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from linklake.frontier.request import CachedResponse, CrawlRequest, GoodPage, ReusableAnswer
from linklake.frontier.store import Frontier
from linklake.lake.catalog import ALL_COLUMNS, NUMBERED, literal, nulls, scan, statement
from linklake.lake.contents import Contents
from linklake.lake.crawls import CrawlRecord
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import PAGES
from linklake.parse.headers import PAGE_HEADERS

SAMPLE = 8
PRIVATE_HEADERS = "private_headers"
HEADER_SETTINGS = {"user-agent": "user_agent", "from": "contact"}
DIFFERING = pa.schema({"crawl_id": pa.int32(), "names": pa.list_(pa.string()), "is_alike": pa.bool_()})


class History:
    def __init__(self, frontier: Frontier, record: CrawlRecord) -> None:
        self.db, self.catalog, settings = frontier.db, frontier.catalog, frontier.settings
        self.started_at = record.started_at  # of this crawl
        self._lookups: dict[str, Callable[..., object]] = {}  # by the field of a request, which also names the table
        self.sample: list[GoodPage] = []  # of each site's pages in the last crawl, for control requests
        self._contents = Contents(frontier.lake)
        if not (self._contents.published("pages") and (bodies := self._contents.published("bodies"))):
            return
        self.db.register("_differing", _differing_requests(frontier, record.stored_settings))
        blanks = {"bodies": scan(bodies, NUMBERED), "max_size": settings.max_size}
        # Older crawls would only add to the cost of each night's. A rendered page can change though its HTML does not.
        recent = statement("frontier/recent_crawls")
        if not settings.render and (pages := self._files("pages", recent)):
            links = self._files("links", recent) or scan(self._contents.published("links")[:1], NUMBERED)
            pages = f"select {nulls(PAGES)} where false union all by name from {pages}"  # a file may lack columns
            if settings.auto_render:
                pages = f"from ({pages}) where kind <> 'html' or (scripts <> 'needed' and script_errors is null)"
            query = statement("frontier/cached", **blanks, pages=pages, links=links, page_headers=list(PAGE_HEADERS))
            self._add("cached", CachedResponse, query)
        self.db.register("_seeds", pa.table({"url": pa.array(record.seeds, pa.string())}))
        answered = statement("frontier/answered_crawls", kind=literal(record.kind))
        if (pages := self._files("pages", answered)) and (urls := self._files("urls", answered)):
            query = statement("frontier/last_pages", pages=pages, urls=urls, follows_links=settings.max_depth != 0)
            self._add("last_page", GoodPage, query)
            self.sample = frontier.sample("(from last_page where target is null)", SAMPLE)
        if settings.reuse is not None:
            oldest = time.time() - settings.reuse
            if pages := self._files("pages", f"select crawl_id from _crawls where epoch(finished_at) >= {oldest}"):
                self._add(
                    "reusable", ReusableAnswer, statement("frontier/reusable", **blanks, pages=pages, oldest=oldest)
                )
        if pages := self._files("pages", recent):
            self._add("known_content", str, statement("frontier/known_contents", pages=pages))

    @property
    def is_reusing(self) -> bool:
        return "reusable" in self._lookups

    def annotate(self, requests: list[CrawlRequest]) -> list[CrawlRequest]:
        if self._lookups and requests:
            self.db.register("asked", pa.table({"url": [request.url for request in requests]}))
            for field, make in self._lookups.items():
                known = f"asked join {field} as known on key = md5_number(asked.url)"
                query = f"select asked.url, known.* exclude (key) from {known}"
                found: dict[str, Any] = {url: make(*values) for url, *values in self.db.rows(query)}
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
    return {PRIVATE_HEADERS: sorted({*before.get(PRIVATE_HEADERS, ()), *changed, *names})}


def _differing_requests(frontier: Frontier, now: dict[str, Any]) -> pa.Table:
    """For each earlier crawl, the request headers that may differ from this one's, and whether it asked alike."""
    rows = []
    crawls = frontier.catalog.execute("select crawl_id, settings, coalesce(unknown_headers, []) from crawls")
    for crawl_id, settings, unknown in crawls.fetchall():
        before = json.loads(settings)
        names = private_headers(before, now, {*now[PRIVATE_HEADERS], *unknown})[PRIVATE_HEADERS]
        rows.append({"crawl_id": crawl_id, "names": names, "is_alike": not unknown and _is_alike(before, now)})
    return pa.Table.from_pylist(rows, DIFFERING)


def _is_alike(before: dict[str, Any], now: dict[str, Any]) -> bool:
    """A page for members is another page, whatever Vary says. So is a rendered one."""
    before = {"auto_render": False} | before
    return all(before.get(name) == now[name] for name in ("render", "auto_render", PRIVATE_HEADERS))


def without_old_entries(frontier: Frontier, paths: pa.Table) -> pa.Table:
    """For a feed crawl. An entry that got no answer or a server's error is tried again."""
    frontier.db.register("paths", paths)
    answered = f"select url from all_pages where crawl_id < {frontier.crawl_id} and status < 500"
    frontier.catalog.provide(answered)
    return frontier.db.table(f"from paths where via <> 'entry' or url not in ({answered})")
