"""From a ticket to the reply that becomes its row."""

import hashlib
from pathlib import Path

from linklake.extract import listings
from linklake.extract.html import HTML_TYPES, UNKNOWN_TYPES, is_html
from linklake.frontier.ticket import Ticket
from linklake.lake.layout import atomic
from linklake.lake.spool import read_answers, write_answer
from linklake.web.http import Reply, Request
from linklake.web.manners import Manners, Refusal
from linklake.web.pacing import Errand
from linklake.web.urls import host_of, normalize, resolve
from linklake.work.batch import Batch

MAX_DETOUR = 10


class Visitor:
    def __init__(self, batch: Batch, manners: Manners) -> None:
        self.batch, self.manners = batch, manners
        self.rules, self.settings = batch.rules, batch.rules.settings
        if self.settings.render:
            from linklake.work.rendering import Renderer  # Playwright is an extra

            self.renderer = Renderer(batch, manners)

    def visit(self, ticket: Ticket) -> Errand[Reply | Refusal]:
        reply = yield from self._fetch(ticket)
        if self.settings.render and not ticket.listing and isinstance(reply, Reply) and _is_whole_page(reply):
            yield from self.renderer.render(ticket.url, reply)
        return reply

    def _fetch(self, ticket: Ticket) -> Errand[Reply | Refusal]:
        if refusal := (yield from self.manners.refusal(ticket.url)):
            return refusal
        if ticket.hops and (ahead := self._read_ahead(ticket.url)).exists():
            return next(read_answers(ahead))[1]
        reply = yield from self.manners.ask(self._request(ticket))
        if reply.private:
            return "private_address", f"{reply.error}; see --allow-private"
        if reply.location and (reply.cookies or self._normalize(reply.location, ticket.url) == ticket.url):
            reply = yield from self._follow(ticket, reply)
        return reply

    def _request(self, ticket: Ticket) -> Request:
        settings, conditions = self.settings, ticket.earlier.conditions if ticket.earlier else {}
        if ticket.listing:
            return Request(ticket.url, listings.MAX_SIZE, lambda _: True, conditions)
        if not self.rules.scope.covers(ticket.url, ticket.host):  # it is only checked
            return Request(ticket.url, settings.max_size, lambda _: False)
        types = HTML_TYPES + UNKNOWN_TYPES + (listings.XML_TYPES if settings.sitemaps or settings.feeds else ())
        types += listings.OTHER_TYPES if settings.sitemaps and not ticket.depth else ()  # a seed may be a sitemap
        return Request(ticket.url, settings.max_size, types.__contains__, conditions)

    def _follow(self, ticket: Ticket, first: Reply) -> Errand[Reply]:
        """Follow a redirect that hands out a cookie or a session id, as long as it stays on the host.

        The last answer for the ticket's own URL is its row. Later hops go through the frontier like any
        redirect's target, so their answers are put by, and are not requested again.
        """
        row, reply, url = first, first, ticket.url
        cookies: dict[str, str] = {}
        later: dict[str, Reply] = {}
        asked = {(url, "")}
        for hop in range(1, MAX_DETOUR):
            cookies |= _cookies(reply)
            target = reply.location and resolve(reply.location, url)
            name = target and self._normalize(target, url)
            if not target or not name or host_of(target) != ticket.host:
                break
            header = "; ".join(f"{key}={value}" for key, value in cookies.items())
            if (target, header) in asked or not (yield from self._may_follow(ticket, name, hop)):
                break
            asked.add((target, header))
            request = self._request(ticket._replace(url=target, earlier=None))
            request.headers = {"Cookie": header} if header else {}
            reply, url = (yield from self.manners.ask(request)), target
            if name == ticket.url:
                row, later = reply, {}
            else:
                later[name] = reply
        for name, answer in later.items():
            self.batch.read_ahead.mkdir(exist_ok=True)
            with atomic(self._read_ahead(name)) as temporary, temporary.open("wb") as file:
                write_answer(file, (), answer)
        return row

    def _may_follow(self, ticket: Ticket, url: str, hop: int) -> Errand[bool]:
        if not ticket.depth:
            self.rules.scope.add(url)
        path = (ticket.depth, ticket.hops + hop, "redirect", ticket.url, False, ticket.listing)
        if url != ticket.url and self.rules.judge(url, ticket.host, *path):
            return False
        return not (yield from self.manners.refusal(url))

    def _normalize(self, href: str, base: str) -> str | None:
        return normalize(href, base, sessions=not self.settings.traps)

    def _read_ahead(self, url: str) -> Path:
        return self.batch.read_ahead / hashlib.sha256(url.encode()).hexdigest()


def _is_whole_page(reply: Reply) -> bool:
    return reply.status == 200 and not reply.error and reply.body is not None and is_html(reply.media_type, reply.body)


def _cookies(reply: Reply) -> dict[str, str]:
    """They live for one chain of redirects on one host, so their attributes hardly matter."""
    pairs = (line.partition(";")[0].partition("=") for line in reply.cookies if line.isprintable())
    return {name.strip(): value.strip() for name, equals, value in pairs if equals}
