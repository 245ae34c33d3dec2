"""From pages that are read to their rows of bodies, links and pages."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pyarrow as pa

from linklake.crawling.rows.link_rows import LinkRows
from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.lake import parquet
from linklake.lake.schema import BODIES, LINKS, PAGE_PARTS, Table
from linklake.parse.document import Document
from linklake.urls.domains import split_host
from linklake.workers.limits import internal_error

UNSTORABLE = (ValueError, TypeError, OverflowError, LookupError)


class ReadPage(NamedTuple):
    request: CrawlRequest
    reply: Reply
    document: Document
    not_modified: bool = False
    content_hash: str | None = None  # if its body is to be stored
    parse_key: str | None = None


def page_tables(pages: list[ReadPage], crawl_id: int, copied_links: Iterable[pa.Table] = ()) -> dict[Table, pa.Table]:
    """One value that Arrow refuses, such as a lone surrogate, would cost all the pages. It costs only its own."""
    try:
        tables = _tables_of(pages, crawl_id)
    except UNSTORABLE:
        tables = _tables_of([_storable(page) for page in pages], crawl_id)
    return tables | {LINKS: pa.concat_tables([tables[LINKS], *copied_links], promote_options="default")}


def _storable(page: ReadPage) -> ReadPage:
    try:
        _tables_of([page], 0)
    except UNSTORABLE as error:
        return page._replace(document=Document(page.document.kind, error=internal_error(error)))
    return page


def _tables_of(pages: list[ReadPage], crawl_id: int) -> dict[Table, pa.Table]:
    rows, bodies, links = [], {}, LinkRows(crawl_id)
    for request, reply, document, not_modified, key, parse_key in pages:
        own = {"crawl_id": crawl_id, "not_modified": not_modified, "content_hash": key, "parse_key": parse_key}
        rows.append(page_row(request, reply, document) | own)
        if key:
            bodies[key] = {"content_hash": key, "body": reply.body, "text": document.text, "rendered": reply.rendered}
        links.add(request.url, document.links)
    return {
        BODIES: parquet.from_rows(BODIES, list(bodies.values())),
        LINKS: links.to_arrow(),
        PAGE_PARTS: parquet.from_rows(PAGE_PARTS, rows),
    }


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
        "cookie_names": reply.cookie_names,
        "script_errors": reply.script_errors,
        "noindex": False,
        **document.columns,
    }
