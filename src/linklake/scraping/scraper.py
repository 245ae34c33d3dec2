"""Applies --select, --extractor, --content and --census to pages, in a worker."""

import gc
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa

from linklake import __version__
from linklake.fingerprints.page import read_page
from linklake.fingerprints.technologies import read_rules
from linklake.lake import parquet
from linklake.lake.schema import CONTENTS, RECORDS, Table
from linklake.parse.files import describe_file, file_kind, read_file
from linklake.parse.tree import Tree
from linklake.scraping.page import Page
from linklake.scraping.records import records_of
from linklake.settings import Settings
from linklake.workers.imports import show_modules
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable


class Scraper:
    """Gathers the rows of `records` and `contents` for one batch of a crawl's pages."""

    def __init__(self, crawl_id: int, settings: Settings, limits: ParseLimits) -> None:
        self.crawl_id, self.settings, self.limits = crawl_id, settings, limits
        self._records: list[dict[str, Any]] = []
        self._contents: dict[str, dict[str, Any]] = {}

    def scrape(self, page: Page, content_hash: str, has_content: bool, tree: Tree | None) -> dict[str, Any]:
        """Returns columns for the page. `has_content` says that the lake has this body's row of `contents`.

        `tree` is the page's, if it has just been parsed.
        """
        settings, is_good = self.settings, page.status < 300
        if is_good and (page.is_html or settings.stores(page.media_type)):
            for extractor in settings.extractor:
                self._records += records_of(page, extractor, settings.extractor_timeout, self.limits)
        is_new = settings.content and is_good and not has_content and content_hash not in self._contents
        if is_new and ((kind := file_kind(page.url, page.media_type, page.body)) or page.is_html):
            key = {"content_hash": content_hash, "version": __version__}
            self._contents[content_hash] = key | self._content(page, kind, tree)
        fields = self._fields(page) if settings.select and page.is_html else None
        return {"fields": fields, "selectors": fields and settings.select}

    def census(self, page: Page, cookie_names: list[str] | None, tree: Tree | None) -> dict[str, Any]:
        """Returns columns for the page."""
        if not (self.settings.census and page.is_html):
            return {}
        read_rules(self.settings.technologies)  # a worker that lacks the file must fail, and not find less

        def read() -> dict[str, Any]:
            parts = page.url, page.headers, cookie_names or [], page.status, tree or Tree(page.html), page.text or ""
            return read_page(*parts, self.settings.technologies)

        with suppress(Unreadable):
            return self.limits.parse(_weight(page), read)
        return {}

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
            return self.limits.parse(_weight(page), lambda: select_fields(page.html, self.settings.select))
        return None

    def _content(self, page: Page, kind: str | None, parsed: Tree | None) -> dict[str, Any]:
        """`kind` is that of a file, and None for an HTML page."""
        show_modules("numpy")
        from linklake.parse.content import read_content  # its libraries are slow to import
        from linklake.parse.structured_data import read_structured_data, relative_in_items

        def read(page: Page) -> dict[str, Any]:
            tree = parsed
            if kind and not tree:
                file = read_file(kind, page.url, page.headers, page.body, page.truncated)
                tree = Tree(file.html)
                if file.error:
                    return describe_file(tree) | {"error": file.error}
            tree = tree or Tree(page.html)
            items, content = read_structured_data(page.url, tree), read_content(page.url, tree, whole=bool(kind))
            row = content._asdict() | {
                "items": [item._asdict() for item in items],
                "base_url": page.url,
                "relative_urls": {"markdown": content.relative_links} | relative_in_items(page.url, tree, items),
            }
            row |= describe_file(tree) if kind else {}
            parquet.from_rows(CONTENTS, [row])  # a value that Arrow refuses must cost only its own page
            return row

        try:
            return self.limits.parse(_weight(page), partial(read, page))
        except Unreadable as problem:
            return {"error": str(problem)}
        finally:
            gc.collect(0)  # elements refer to each other, and would keep the trees of many pages in memory


def _weight(page: Page) -> int:
    return SLOW_PARSER * len(page.rendered or page.body)
