"""Turns a file of answers into live parts of bodies, links, requests and pages."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from linklake.crawling.link_rows import LinkRows
from linklake.crawling.recrawl import StoredReplies
from linklake.crawling.spellings import OldSpellings
from linklake.fetch.answers import Answers, read_answers
from linklake.fetch.http import Reply
from linklake.frontier.request import Answer, CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.schema import BODIES, LINKS, PAGE_PARTS, REQUESTS, Table
from linklake.parse.css import read_css
from linklake.parse.directives import directives
from linklake.parse.document import MAX_LINKS, Document, Link
from linklake.parse.html import HTML_TYPES, is_html, read_html
from linklake.parse.link_header import links_in_header
from linklake.parse.listings import is_sitemap, read_listing
from linklake.parse.missing_page import read_missing_page
from linklake.parse.opt_outs import opt_outs
from linklake.scraping.page import Page
from linklake.scraping.scraper import Scraper
from linklake.settings import Settings
from linklake.urls.domains import split_host
from linklake.urls.normalize import normalize, opens_an_app
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable, internal_error, run_limited
from linklake.workers.pool import Executor

UNSTORABLE = (ValueError, TypeError, OverflowError, LookupError)


class ReadPage(NamedTuple):
    request: CrawlRequest
    reply: Reply
    document: Document
    not_modified: bool = False
    content_hash: str | None = None  # if its body is to be stored


class Part(NamedTuple):
    files: list[Path]
    pages: list[Answer]


def extract(parsers: Executor, answers: Path, lake: Lake, crawl_id: int, settings: Settings) -> Part:
    """Doing it twice changes nothing. The part counts once the manifest names it."""
    return run_limited(parsers, partial(_extract, answers, lake, crawl_id, settings), answers.with_suffix(".at"))


def _extract(file: Path, lake: Lake, crawl_id: int, settings: Settings, limits: ParseLimits) -> Part:
    answers, paths = read_answers(file), []
    for table, rows in _read_tables(answers, lake, crawl_id, settings, limits).items():
        paths.append(lake.live_part(table.name, crawl_id, file.stem))
        parquet.write(paths[-1], table, [rows], live=True)
    name = paths[-1].name
    return Part(paths, [Answer(r.url, r.host, name, hops=r.hops, listing=r.listing) for r, _ in answers.pages])


def _read_tables(
    answers: Answers, lake: Lake, crawl_id: int, settings: Settings, limits: ParseLimits
) -> dict[Table, pa.Table]:
    stored, spellings, pages = StoredReplies(lake, answers.pages), OldSpellings(lake, crawl_id), []
    scraper = Scraper(crawl_id, settings, limits)
    for request, as_sent in answers.pages:
        reply = stored.complete(request, as_sent)
        spellings.apply(document := _read_within_limits(request, reply, settings, limits))
        is_stored = reply.body is not None and (document.kind or settings.stores(reply.media_type))
        key = _content_hash(reply) if is_stored else None
        if key and settings.scrapes:
            page = Page(request.url, reply.status or 0, reply.headers, reply.body or b"", document.text, reply.rendered)
            document.columns["fields"] = scraper.scrape(page, key, has_content=key == request.known_content)
        pages.append(ReadPage(request, reply, document, as_sent.status == 304 and reply is not as_sent, key))
    requests = parquet.from_rows(REQUESTS, [record._asdict() | {"crawl_id": crawl_id} for record in answers.requests])
    return {REQUESTS: requests} | scraper.tables() | page_tables(pages, crawl_id)


def page_tables(pages: list[ReadPage], crawl_id: int) -> dict[Table, pa.Table]:
    """One value that Arrow refuses, such as a lone surrogate, would cost all the pages. It costs only its own."""
    try:
        return _tables_of(pages, crawl_id)
    except UNSTORABLE:
        return _tables_of([_storable(page) for page in pages], crawl_id)


def _storable(page: ReadPage) -> ReadPage:
    try:
        _tables_of([page], 0)
    except UNSTORABLE as error:
        return page._replace(document=Document(page.document.kind, error=internal_error(error)))
    return page


def _tables_of(pages: list[ReadPage], crawl_id: int) -> dict[Table, pa.Table]:
    rows, bodies, links = [], {}, LinkRows(crawl_id)
    for request, reply, document, not_modified, key in pages:
        own = {"crawl_id": crawl_id, "not_modified": not_modified, "content_hash": key}
        rows.append(page_row(request, reply, document) | own)
        if key:
            bodies[key] = {"content_hash": key, "body": reply.body, "text": document.text, "rendered": reply.rendered}
        links.add(request.url, document.links)
    return {
        BODIES: parquet.from_rows(BODIES, list(bodies.values())),
        LINKS: links.to_arrow(),
        PAGE_PARTS: parquet.from_rows(PAGE_PARTS, rows),
    }


def _read_within_limits(request: CrawlRequest, reply: Reply, settings: Settings, limits: ParseLimits) -> Document:
    slow = request.listing or reply.media_type not in HTML_TYPES
    weight = len(reply.rendered or reply.body or b"") * (SLOW_PARSER if slow else 1)
    try:
        return limits.parse(weight, partial(read_document, request, reply, settings))
    except Unreadable as problem:
        return Document("html" if is_html(reply.media_type, reply.body or b"") else None, error=str(problem))


def read_document(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    """What the body says, and what the headers say of any kind of file."""
    document = _read_body(request, reply, settings)
    robots = (
        directives([reply.headers["x-robots-tag"]], settings.robots_agent) if "x-robots-tag" in reply.headers else ()
    )
    document.columns.setdefault("noindex", "noindex" in robots)
    if "opt_outs" not in document.columns:
        document.columns["opt_outs"] = opt_outs(reply.headers, (), settings.robots_agent)
    if reply.missing_page:
        document.columns["missing_page"] = read_missing_page(reply.missing_page, settings)
    if "link" in reply.headers and (reply.status or 0) < 300:
        nofollow = document.nofollow or "nofollow" in robots
        named = list(links_in_header(reply.headers["link"], request.url, not settings.traps, nofollow))
        in_body = {link[:2] for link in document.links}
        document.links += [link for link in named if link[:2] not in in_body][: MAX_LINKS - len(document.links)]
        canonical = next((link.target_url for link in named if link.kind == "canonical"), None)
        document.columns["canonical_url"] = document.columns.get("canonical_url") or canonical
    return document


def _read_body(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    if reply.location is not None:
        if target := normalize(reply.location, request.url, keep_session_ids=not settings.traps):
            link = Link(target, "redirect", reply.location.partition("#")[2] or None)
            return Document(links=[link], columns={"redirect_url": target})
        return Document(error=None if opens_an_app(reply.location) else "bad redirect: the Location is no http(s) URL")
    if reply.body is None:
        return Document()
    if reply.media_type == "text/css" and not request.listing and reply.status == 200:
        return read_css(request.url, reply.headers, reply.body, keep_session_ids=not settings.traps)
    is_seeded_sitemap = settings.sitemaps and not request.depth and not request.listing and is_sitemap(reply.body)
    html = is_html(reply.media_type, reply.body) and not is_seeded_sitemap
    if (reply.status or 0) < 300 and (request.listing or ((settings.sitemaps or settings.feeds) and not html)):
        if listing := read_listing(request.url, reply.headers, reply.body, settings):
            return listing
        # A missing sitemap often redirects to a page, which must count as one.
        if request.listing and not (html and request.via == "redirect"):
            return Document(error="no listing: the body is neither a sitemap nor a feed")
    if not html:
        return Document()
    document = read_html(request.url, reply.headers, reply.body, settings, reply.rendered)
    if (reply.status or 0) >= 400:  # an error page's links are the template's, resolved against a wrong URL
        document.links = []
    return document


def page_row(request: CrawlRequest, reply: Reply, document: Document) -> dict[str, Any]:
    is_bug = (document.error or "").startswith("internal error")  # which a fault of the reply must not hide
    domain, tld = split_host(request.host)
    announced = reply.headers.get("content-length", "")
    size = int(announced) if announced.isascii() and announced.isdigit() and len(announced) < 19 else None
    return {
        **request._asdict(),
        "domain": domain,
        "tld": tld,
        "fetched_at": round(reply.fetched_at * 1e6),
        "status": reply.status,
        "error": document.error if is_bug else reply.error or document.error,
        "attempts": reply.attempts,
        "elapsed_ms": round(reply.elapsed_ms, 1),
        "content_type": reply.media_type or None,
        "kind": document.kind,
        "size": reply.size or size if reply.body is None else len(reply.body),
        "status_with_cookies": reply.status_with_cookies,
        "truncated": reply.truncated,
        "headers": reply.headers,
        "reused": reply.reused,
        "noindex": False,
        **document.columns,
    }


def _content_hash(reply: Reply) -> str:
    """An app serves one body for all its pages, so what its scripts make of it has to count too."""
    return hashlib.sha256((reply.body or b"") + (reply.rendered or "").encode()).hexdigest()
