"""Turns a file of answers into live parts of bodies, links and pages."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

from linklake.extract.document import Document, Link
from linklake.extract.html import HTML_TYPES, is_html, read_html
from linklake.extract.listings import read_listing
from linklake.frontier.ticket import Ticket
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.schema import BODIES, LINKS, PAGES
from linklake.lake.spool import part_name, read_answers
from linklake.settings import Settings
from linklake.web.domains import split_host
from linklake.web.http import Reply
from linklake.web.urls import normalize
from linklake.work.crew import Crew
from linklake.work.fuse import SLOW_PARSER, Fuse, Unreadable, compute_fused
from linklake.work.link_rows import LinkRows
from linklake.work.recrawl import StoredAnswers


def extract(crew: Crew, answers: Path, lake: Lake, crawl_id: int, settings: Settings) -> Path:
    """Returns the part of `pages`. It is written last, and the other two count once it exists."""
    return compute_fused(crew, partial(_extract, answers, lake, crawl_id, settings), answers.with_suffix(".at"))


def _extract(answers: Path, lake: Lake, crawl_id: int, settings: Settings, fuse: Fuse) -> Path:
    paths = {table: lake.live_part(table, crawl_id, part_name(answers)) for table in ("bodies", "links", "pages")}
    if not paths["pages"].exists():
        pages, bodies, links = [], {}, LinkRows(crawl_id)
        answered = [(Ticket.from_json(fields), reply) for fields, reply in read_answers(answers)]
        stored = StoredAnswers(lake, answered)
        for ticket, as_sent in answered:
            reply = stored.complete(ticket, as_sent)
            slow = settings.select or ticket.listing or reply.media_type not in HTML_TYPES
            weight = len(reply.rendered or reply.body or b"") * (SLOW_PARSER if slow else 1)
            try:
                document = fuse.parse(weight, partial(read_document, ticket, reply, settings))
            except Unreadable as problem:
                document = Document(
                    "html" if is_html(reply.media_type, reply.body or b"") else None, error=str(problem)
                )
            row = page_row(ticket, reply, document) | {"crawl_id": crawl_id, "not_modified": reply is not as_sent}
            pages.append(row)
            if key := row["content_hash"]:
                bodies[key] = {"content_hash": key, "body": reply.body, "text": document.text}
            links.add(ticket.url, document.links)
        parquet.write(paths["bodies"], BODIES, [parquet.from_rows(BODIES, list(bodies.values()))], live=True)
        parquet.write(paths["links"], LINKS, [links.to_arrow()], live=True)
        parquet.write(paths["pages"], PAGES, [parquet.from_rows(PAGES, pages)], live=True)
    answers.unlink(missing_ok=True)
    return paths["pages"]


def read_document(ticket: Ticket, reply: Reply, settings: Settings) -> Document:
    if reply.location is not None:
        if target := normalize(reply.location, ticket.url, sessions=not settings.traps):
            link = Link(target, "redirect", reply.location.partition("#")[2] or None)
            return Document(links=[link], columns={"redirect_url": target})
        return Document(error="bad redirect: the Location is no http(s) URL")
    if reply.body is None:
        return Document()
    html = is_html(reply.media_type, reply.body)
    if (reply.status or 0) < 300 and (ticket.listing or ((settings.sitemaps or settings.feeds) and not html)):
        if listing := read_listing(ticket.url, reply.headers, reply.body, settings):
            return listing
        # A missing sitemap often redirects to a page, which must count as one.
        if ticket.listing and not (html and ticket.via == "redirect"):
            return Document(error="no listing: the body is neither a sitemap nor a feed")
    if not html:
        return Document()
    document = read_html(ticket.url, reply.headers, reply.body, settings, reply.rendered)
    if (reply.status or 0) >= 400:  # an error page's links are the template's, resolved against a wrong URL
        document.links = []
    return document


def page_row(ticket: Ticket, reply: Reply, document: Document) -> dict[str, Any]:
    domain, tld = split_host(ticket.host)
    announced = reply.headers.get("content-length", "")
    size = int(announced) if announced.isascii() and announced.isdigit() and len(announced) < 19 else None
    return {
        **ticket._asdict(),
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
