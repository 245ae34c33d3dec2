"""Turns a file of answers into live parts of the tables."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from linklake.crawling.rows.documents import file_of, read_within_limits
from linklake.crawling.rows.page_rows import ReadPage, page_tables
from linklake.crawling.rows.record_rows import record_tables
from linklake.crawling.rows.recrawl import StoredReplies
from linklake.crawling.rows.unchanged import UnchangedPages, parse_key
from linklake.fetch.answers import Answers, read_answers
from linklake.frontier.request import Answer
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.schema import Table
from linklake.parse.document import Document
from linklake.parse.missing_page import read_missing_page
from linklake.scraping.page import Page
from linklake.scraping.scraper import Scraper
from linklake.settings import Settings
from linklake.workers.limits import ParseLimits, run_limited
from linklake.workers.pool import Executor


class Part(NamedTuple):
    files: list[Path]
    pages: list[Answer]


def extract(parsers: Executor, answers: Path, lake: Lake, crawl_id: int, settings: Settings) -> Part:
    """Doing it twice changes nothing. The part counts once the manifest names it.

    It is not synced: if a power cut tears it, the manifest's checksums tell, and its pages are fetched again.
    """
    return run_limited(parsers, partial(_extract, answers, lake, crawl_id, settings), answers.with_suffix(".at"))


def _extract(file: Path, lake: Lake, crawl_id: int, settings: Settings, limits: ParseLimits) -> Part:
    answers, paths = read_answers(file), []
    for table, rows in _read_tables(answers, lake, crawl_id, settings, limits).items():
        paths.append(lake.live_part(table.name, crawl_id, file.stem))
        parquet.write(paths[-1], table, [rows], live=True, durable=False)
    name = paths[-1].name
    return Part(paths, [Answer(r.url, r.host, name, hops=r.hops, listing=r.listing) for r, _ in answers.pages])


def _read_tables(
    answers: Answers, lake: Lake, crawl_id: int, settings: Settings, limits: ParseLimits
) -> dict[Table, pa.Table]:
    scraper = Scraper(crawl_id, settings, limits)
    pages = list(_completed(answers, lake, settings))
    unchanged = UnchangedPages(lake, pages)
    for number, page in enumerate(pages):
        document = unchanged.document(page) or read_within_limits(page.request, page.reply, settings, limits)
        is_stored = (
            document.kind or file_of(page.request, page.reply, settings) or settings.stores(page.reply.media_type)
        )
        pages[number] = page = page._replace(document=document, content_hash=page.content_hash if is_stored else None)
        _add_extras(page, scraper, settings)
        document.tree = None  # it takes several times the memory of its page
    tables = page_tables(pages, crawl_id, copied_links=unchanged.links(crawl_id))
    return record_tables(answers.records, crawl_id) | scraper.tables() | tables


def _completed(answers: Answers, lake: Lake, settings: Settings) -> Iterator[ReadPage]:
    """With their whole replies, but not yet read."""
    stored = StoredReplies(lake, answers.pages)
    # A site's pages stay together: they share what the parser has cached, and a recrawl reads them in one go.
    for request, as_sent in sorted(answers.pages, key=lambda answer: answer[0].host):
        reply = stored.complete(request, as_sent)
        not_modified = as_sent.status == 304 and reply is not as_sent
        key = parse_key(request, reply, settings)
        yield ReadPage(request, reply, Document(), not_modified, reply.content_hash(), key)


def _add_extras(page: ReadPage, scraper: Scraper, settings: Settings) -> None:
    """The columns that only some settings ask for."""
    request, reply, document, _, content_hash, _ = page
    if reply.missing_page:
        document.columns["missing_page"] = read_missing_page(reply.missing_page, settings)
    if content_hash and (settings.scrapes or settings.census):
        status, body = reply.status or 0, reply.body or b""
        given = Page(request.url, status, reply.headers, body, document.text, reply.rendered, reply.truncated)
        document.columns |= scraper.census(given, reply.cookie_names, document.tree)
        document.columns |= scraper.scrape(given, content_hash, content_hash == request.known_content, document.tree)
