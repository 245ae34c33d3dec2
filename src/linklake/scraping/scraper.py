"""Applies --select, --extractor and --content to pages, in a worker."""

from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa

from linklake.lake import parquet
from linklake.lake.schema import CONTENTS, RECORDS, Table
from linklake.parse.nesting import within_limits
from linklake.scraping.page import Page
from linklake.scraping.records import records_of
from linklake.settings import Settings
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable


class Scraper:
    """Gathers the rows of `records` and `contents` for one batch of a crawl's pages."""

    def __init__(self, crawl_id: int, settings: Settings, limits: ParseLimits) -> None:
        self.crawl_id, self.settings, self.limits = crawl_id, settings, limits
        self._records: list[dict[str, Any]] = []
        self._contents: dict[str, dict[str, Any]] = {}

    def scrape(self, page: Page, content_hash: str, has_content: bool) -> dict[str, list[str]] | None:
        """Returns the page's `fields`. `has_content` says that the lake has this body's row of `contents`."""
        settings, is_good = self.settings, page.status < 300
        if is_good and (page.is_html or settings.stores(page.media_type)):
            for extractor in settings.extractor:
                self._records += records_of(page, extractor, settings.extractor_timeout, self.limits)
        if settings.content and is_good and page.is_html and not has_content and content_hash not in self._contents:
            self._contents[content_hash] = {"content_hash": content_hash} | self._content(page)
        return self._fields(page) if settings.select and page.is_html else None

    def tables(self) -> dict[Table, pa.Table]:
        """Those that have rows."""
        rows = {
            RECORDS: [row | {"crawl_id": self.crawl_id} for row in self._records],
            CONTENTS: list(self._contents.values()),
        }
        return {table: parquet.from_rows(table, found) for table, found in rows.items() if found}

    def _fields(self, page: Page) -> dict[str, list[str]] | None:
        from linklake.parse.fields import select_fields  # BeautifulSoup is slow to import

        with suppress(Unreadable):
            return self.limits.parse(_weight(page), lambda: select_fields(_html(page), self.settings.select))
        return None

    def _content(self, page: Page) -> dict[str, Any]:
        from linklake.parse.content import read_content  # its library is slow to import
        from linklake.parse.structured_data import read_structured_data

        def read(page: Page) -> dict[str, Any]:
            html = _html(page)
            items = [item._asdict() for item in read_structured_data(page.url, html)]
            row = read_content(page.url, html)._asdict() | {"items": items}
            parquet.from_rows(CONTENTS, [row])  # a value that Arrow refuses must cost only its own page
            return row

        try:
            return self.limits.parse(_weight(page), partial(read, page))
        except Unreadable as problem:
            return {"error": str(problem)}


def _html(page: Page) -> str:
    return within_limits(page.html)[0]


def _weight(page: Page) -> int:
    return SLOW_PARSER * len(page.rendered or page.body)
