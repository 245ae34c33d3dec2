"""Turns a file of answers into live parts of bodies, links and pages."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from linklake.crawling.link_rows import LinkRows
from linklake.crawling.recrawl import CachedResponses
from linklake.fetch.http import Reply
from linklake.fetch.spool import part_name, read_answers
from linklake.frontier.request import CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.schema import BODIES, LINKS, PAGES
from linklake.parse.document import Document, Link
from linklake.parse.html import HTML_TYPES, is_html, read_html
from linklake.parse.listings import read_listing
from linklake.settings import Settings
from linklake.urls.domains import split_host
from linklake.urls.normalize import normalize
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable, run_limited
from linklake.workers.pool import Executor


def extract(parsers: Executor, answers: Path, lake: Lake, crawl_id: int, settings: Settings) -> Path:
    """Returns the part of `pages`. It is written last, and the other two count once it exists."""
    return run_limited(parsers, partial(_extract, answers, lake, crawl_id, settings), answers.with_suffix(".at"))


def _extract(answers: Path, lake: Lake, crawl_id: int, settings: Settings, limits: ParseLimits) -> Path:
    paths = {table: lake.live_part(table, crawl_id, part_name(answers)) for table in ("bodies", "links", "pages")}
    if not paths["pages"].exists():
        pages, bodies, links = [], {}, LinkRows(crawl_id)
        answered = [(CrawlRequest.from_json(fields), reply) for fields, reply in read_answers(answers)]
        stored = CachedResponses(lake, answered)
        for request, as_sent in answered:
            reply = stored.complete(request, as_sent)
            slow = settings.select or request.listing or reply.media_type not in HTML_TYPES
            weight = len(reply.rendered or reply.body or b"") * (SLOW_PARSER if slow else 1)
            try:
                document = limits.parse(weight, partial(read_document, request, reply, settings))
            except Unreadable as problem:
                document = Document(
                    "html" if is_html(reply.media_type, reply.body or b"") else None, error=str(problem)
                )
            row = page_row(request, reply, document) | {"crawl_id": crawl_id, "not_modified": reply is not as_sent}
            pages.append(row)
            if key := row["content_hash"]:
                bodies[key] = {"content_hash": key, "body": reply.body, "text": document.text}
            links.add(request.url, document.links)
        parquet.write(paths["bodies"], BODIES, [parquet.from_rows(BODIES, list(bodies.values()))], live=True)
        parquet.write(paths["links"], LINKS, [links.to_arrow()], live=True)
        parquet.write(paths["pages"], PAGES, [parquet.from_rows(PAGES, pages)], live=True)
    answers.unlink(missing_ok=True)
    return paths["pages"]


def read_document(request: CrawlRequest, reply: Reply, settings: Settings) -> Document:
    if reply.location is not None:
        if target := normalize(reply.location, request.url, keep_session_ids=not settings.traps):
            link = Link(target, "redirect", reply.location.partition("#")[2] or None)
            return Document(links=[link], columns={"redirect_url": target})
        return Document(error="bad redirect: the Location is no http(s) URL")
    if reply.body is None:
        return Document()
    html = is_html(reply.media_type, reply.body)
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
    domain, tld = split_host(request.host)
    announced = reply.headers.get("content-length", "")
    size = int(announced) if announced.isascii() and announced.isdigit() and len(announced) < 19 else None
    return {
        **request._asdict(),
        "domain": domain,
        "tld": tld,
        "fetched_at": int(reply.fetched_at * 1e6),
        "status": reply.status,
        "error": reply.error or document.error,
        "attempts": reply.attempts,
        "elapsed_ms": round(reply.elapsed_ms, 1),
        "content_type": reply.media_type or None,
        "kind": document.kind,
        "size": size if reply.body is None else len(reply.body),
        "truncated": reply.truncated,
        "headers": reply.headers,
        "content_hash": _content_hash(reply) if document.kind else None,
        "noindex": False,
        **document.columns,
    }


def _content_hash(reply: Reply) -> str:
    """An app serves one body for all its pages, so what its scripts make of it has to count too."""
    return hashlib.sha256((reply.body or b"") + (reply.rendered or "").encode()).hexdigest()
