"""The full reply that a 304, or a reused answer, stands for."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.parquet import RowAddress

# These describe the stored bytes, so a 304 does not update them (RFC 9111, 3.2).
OF_THE_BODY = ("content-length", "content-encoding", "content-type", "content-range", "transfer-encoding")
OF_THE_REQUEST = ("fetched_at", "elapsed_ms", "attempts", "status_with_cookies", "truncated", "error", "size")


class StoredReplies:
    """The rows and bodies behind some answers, read in one go."""

    def __init__(self, lake: Lake, answers: Iterable[tuple[CrawlRequest, Reply]]) -> None:
        self._pages: dict[str, RowAddress] = {}
        self._bodies: dict[str, RowAddress] = {}
        for request, reply in answers:
            is_validated = reply.status == 304 and request.cached and request.cached.conditions
            if stored := request.reusable if reply.reused else request.cached if is_validated else None:
                self._pages[request.url] = str(lake.tables / "pages" / stored.page_file), stored.page_row
                if stored.body_file and (reply.status == 304 or reply.body is not None):
                    self._bodies[request.url] = str(lake.tables / "bodies" / stored.body_file), stored.body_row or 0
        self._rows = parquet.read_rows(["headers", "script_errors", *OF_THE_REQUEST], self._pages.values())
        self._rows |= parquet.read_rows(["body", "rendered"], self._bodies.values())

    def complete(self, request: CrawlRequest, reply: Reply) -> Reply:
        if request.url not in self._pages:
            return reply
        page = self._rows[self._pages[request.url]]
        body = self._rows[self._bodies[request.url]] if request.url in self._bodies else {"body": None}
        if reply.reused:
            return _as_it_came(replace(reply, headers=dict(page["headers"]), **body), page, reply.body is not None)
        updates = {name: value for name, value in reply.headers.items() if name not in OF_THE_BODY}
        return replace(reply, status=200, headers=dict(page["headers"]) | updates, body=body["body"])


def _as_it_came(reply: Reply, page: dict[str, Any], is_downloaded: bool) -> Reply:
    reply.fetched_at, reply.elapsed_ms = page["fetched_at"].timestamp(), page["elapsed_ms"]
    reply.attempts, reply.status_with_cookies = page["attempts"], page["status_with_cookies"]
    if is_downloaded:
        reply.size, reply.script_errors = page["size"], page["script_errors"]
        reply.truncated, reply.error = page["truncated"], page["error"] if page["truncated"] else None
    return reply
