"""A page that an earlier crawl has read from the same bytes, in the same way, need not be parsed again."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import pyarrow as pa

from linklake import __version__
from linklake.crawling.rows.page_rows import ReadPage
from linklake.fetch.http.client import Reply
from linklake.frontier.request import CachedResponse, CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.parse.document import Document
from linklake.parse.headers import PAGE_HEADERS
from linklake.parse.html import COLUMNS, HTML_TYPES
from linklake.parse.text import main_hash
from linklake.settings import Settings
from linklake.urls.parameters import Parameters

READ_HEADERS = ("content-type", *PAGE_HEADERS)


def parse_key(request: CrawlRequest, reply: Reply, settings: Settings) -> str | None:
    """A hash of all that decides how a page is read, besides its URL and body. None for any but a plain, whole page."""
    may_be_listing = request.listing or (settings.sitemaps and not request.depth)
    if reply.status != 200 or reply.media_type not in HTML_TYPES or reply.error or reply.rendered or may_be_listing:
        return None
    return _hash(
        __version__,
        COLUMNS,
        Parameters.of(settings),
        settings.robots_agent,
        *reply.site_opt_outs,
        *map(reply.headers.get, READ_HEADERS),
    )


@lru_cache(maxsize=256)
def _hash(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]


class UnchangedPages:
    def __init__(self, lake: Lake, pages: Iterable[ReadPage]) -> None:
        self._tables = lake.tables
        self._cached: dict[str, CachedResponse] = {
            page.request.url: cached
            for page in pages
            if (cached := page.request.cached)
            and page.parse_key
            and (cached.content_hash, cached.parse_key) == (page.content_hash, page.parse_key)
        }
        self._columns = parquet.read_rows(COLUMNS, map(self._page, self._cached.values()))
        self._texts = parquet.read_rows(["text"], map(self._body, self._cached.values()))

    def document(self, page: ReadPage) -> Document | None:
        """Without its links."""
        if not (cached := self._cached.get(page.request.url)):
            return None
        columns, text = self._columns[self._page(cached)], self._texts[self._body(cached)]["text"] or ""
        # The stored hash is without the menus of the page's section, which this crawl is to find for itself.
        return Document("html", text=text, columns=columns | {"main_hash": main_hash(text, columns["menu_text"])})

    def links(self, crawl_id: int) -> Iterator[pa.Table]:
        numbers: dict[str, list[int]] = defaultdict(list)
        for cached in self._cached.values():
            if cached.links_file:
                numbers[cached.links_file] += range(cached.first_link, cached.first_link + cached.links)
        for file, wanted in numbers.items():
            for rows in parquet.read_numbered(self._tables / "links" / file, wanted):
                yield rows.set_column(0, "crawl_id", pa.repeat(pa.scalar(crawl_id, pa.int32()), len(rows)))

    def _page(self, cached: CachedResponse) -> parquet.RowAddress:
        return str(self._tables / "pages" / cached.page_file), cached.page_row

    def _body(self, cached: CachedResponse) -> parquet.RowAddress:
        return str(self._tables / "bodies" / cached.body_file), cached.body_row
