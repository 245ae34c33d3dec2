"""The full reply that a 304 stands for."""

from collections.abc import Iterable
from dataclasses import replace

from linklake.fetch.http import Reply
from linklake.frontier.request import CachedResponse, CrawlRequest
from linklake.lake import parquet
from linklake.lake.layout import Lake

# These describe the stored bytes, so a 304 does not update them (RFC 9111, 3.2).
OF_THE_BODY = ("content-length", "content-encoding", "content-type", "content-range", "transfer-encoding")


class CachedResponses:
    """The headers and bodies behind the 304s among some answers, read in one go."""

    def __init__(self, lake: Lake, answers: Iterable[tuple[CrawlRequest, Reply]]) -> None:
        wanted = {request.url: request.cached for request, reply in answers if request.cached and reply.status == 304}
        self.addresses = {url: _addresses(lake, cached) for url, cached in wanted.items()}
        self.headers = parquet.read_cells("headers", (page for page, _ in self.addresses.values()))
        self.bodies = parquet.read_cells("body", (body for _, body in self.addresses.values()))

    def complete(self, request: CrawlRequest, reply: Reply) -> Reply:
        if request.url not in self.addresses:
            return reply
        page, body = self.addresses[request.url]
        updates = {name: value for name, value in reply.headers.items() if name not in OF_THE_BODY}
        return replace(reply, status=200, headers=dict(self.headers[page]) | updates, body=self.bodies[body])


def _addresses(lake: Lake, cached: CachedResponse) -> tuple[parquet.RowAddress, parquet.RowAddress]:
    page, body = lake.tables / "pages" / cached.page_file, lake.tables / "bodies" / cached.body_file
    return (str(page), cached.page_row), (str(body), cached.body_row)
