"""The full reply that a 304 stands for."""

from collections.abc import Iterable
from dataclasses import replace

from linklake.frontier.ticket import Earlier, Ticket
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.web.http import Reply

# These describe the stored bytes, so a 304 does not update them (RFC 9111, 3.2).
OF_THE_BODY = ("content-length", "content-encoding", "content-type", "content-range", "transfer-encoding")


class StoredAnswers:
    """The headers and bodies behind the 304s among some answers, read in one go."""

    def __init__(self, lake: Lake, answers: Iterable[tuple[Ticket, Reply]]) -> None:
        wanted = {ticket.url: ticket.earlier for ticket, reply in answers if ticket.earlier and reply.status == 304}
        self.spots = {url: _spots(lake, earlier) for url, earlier in wanted.items()}
        self.headers = parquet.read_cells("headers", (page for page, _ in self.spots.values()))
        self.bodies = parquet.read_cells("body", (body for _, body in self.spots.values()))

    def complete(self, ticket: Ticket, reply: Reply) -> Reply:
        if ticket.url not in self.spots:
            return reply
        page, body = self.spots[ticket.url]
        news = {name: value for name, value in reply.headers.items() if name not in OF_THE_BODY}
        return replace(reply, status=200, headers=dict(self.headers[page]) | news, body=self.bodies[body])


def _spots(lake: Lake, earlier: Earlier) -> tuple[parquet.Spot, parquet.Spot]:
    page, body = lake.tables / "pages" / earlier.page_file, lake.tables / "bodies" / earlier.body_file
    return (str(page), earlier.page_row), (str(body), earlier.body_row)
