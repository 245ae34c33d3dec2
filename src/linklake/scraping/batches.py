"""Reads a batch of stored pages, in a worker."""

from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa

from linklake.lake.parquet import arrow_schema
from linklake.lake.schema import CONTENTS, LINKS, PAGES, RECORDS, Table
from linklake.parse.document import Document
from linklake.parse.html import read_html
from linklake.parse.opt_outs import opt_outs
from linklake.scraping.page import Page
from linklake.scraping.scraper import Scraper
from linklake.settings import Settings
from linklake.workers.limits import ParseLimits, Unreadable

# The columns that are read again from the body where they are null.
FILLED_OF_PAGES = (
    "opt_outs",
    "headings",
    "menu_text",
    "images_without_alt",
    "meta_csp",
    "links_without_text",
    "json_ld_errors",
    "app_links",
)
CENSUS_COLUMNS = ("technologies", "third_parties", "placeholder")
FILLED_OF_LINKS = ("tag", "hreflang", "alt")


def _schema(table: Table, *names: str) -> pa.Schema:
    return pa.schema(map(arrow_schema(table).field, names or table.names))


RESULTS = {
    "_new_pages": _schema(PAGES, "url", "fields", "selectors", *FILLED_OF_PAGES, *CENSUS_COLUMNS),
    "_new_links": _schema(LINKS, "source_url", "target_url", "kind", "position", *FILLED_OF_LINKS),
    "_new_records": _schema(RECORDS),
    "_new_contents": _schema(CONTENTS),
}


def scrape_batch(
    pages: list[dict[str, Any]], crawl_id: int, settings: Settings, limits: ParseLimits
) -> dict[str, pa.Table]:
    """`pages` are rows of wanted.sql, with their bodies. Returns rows for some of the RESULTS."""
    scraper, rows, links = Scraper(crawl_id, settings, limits), [], []
    for row in pages:
        headers, body = row["headers"] or {}, row["body"] or b""
        page = Page(row["url"], row["status"], headers, body, row["text"], row["rendered"], row["truncated"])
        document = _read_again(page, row["kind"], settings, limits) if row["lacks_columns"] else Document()
        if row["body"] is not None:
            document.columns |= scraper.census(page, row["cookie_names"], document.tree)
            document.columns |= scraper.scrape(page, row["content_hash"], row["has_content"], document.tree)
        rows.append(document.columns | {"url": page.url})
        links += [link._asdict() | {"source_url": page.url, "position": n} for n, link in enumerate(document.links)]
    read = {"_new_pages": rows, "_new_links": links}
    return {name: pa.Table.from_pylist(found, RESULTS[name]) for name, found in read.items()} | {
        f"_new_{table.name}": found for table, found in scraper.tables().items()
    }


def _read_again(page: Page, kind: str | None, settings: Settings, limits: ParseLimits) -> Document:
    if kind == "html":
        with suppress(Unreadable):
            return limits.parse(
                len(page.body), partial(read_html, page.url, page.headers, page.body, settings, page.rendered)
            )
    return Document(columns={"opt_outs": opt_outs(page.headers, (), settings.robots_agent)})
