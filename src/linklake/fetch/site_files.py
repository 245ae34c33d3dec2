"""The well-known files that a census asks each site for, once."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from linklake.fetch.answers import FileRecord
from linklake.fetch.http.client import HttpRequest, Reply
from linklake.fetch.missing_pages import NAME as MADE_UP
from linklake.fetch.packing import pack
from linklake.fetch.politeness.scheduler import Coroutine, HostClosed
from linklake.fetch.robots import rules as robots
from linklake.fetch.robots.reader import RobotsReader
from linklake.urls.normalize import normalize, target_of

UNTELLING = (401, 403, 407, 408, 429, 451)
MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")
HEADING = re.compile(rb"(\xef\xbb\xbf)?\s*#")


class File(NamedTuple):
    path: str
    sign: bytes  # a pattern that any such file has, and hardly any other answer
    max_size: int = robots.MAX_SIZE


# The first are those that a census has a column for, since a host's requests may run out.
FILES = {
    "llms.txt": File("/llms.txt", rb"\S"),
    "security.txt": File("/.well-known/security.txt", rb"(?im)^(\xef\xbb\xbf)?contact:"),
    "sitemap.xml": File("/sitemap.xml", rb"<(\w{1,20}:)?(urlset|sitemapindex)\b|\A\x1f\x8b", 8192),
    "ads.txt": File("/ads.txt", rb"(?i),[ \t]{0,9}(direct|reseller)\b"),
    "tdmrep.json": File("/.well-known/tdmrep.json", rb'"tdm-reservation"'),
}
ALL = tuple(FILES)


class SiteFiles:
    """`asked` has, by origin, the names that an earlier run of the crawl has recorded."""

    def __init__(self, reader: RobotsReader, asked: Mapping[str, tuple[str, ...]]) -> None:
        self.reader, self.politeness, self._asked = reader, reader.politeness, dict(asked)

    def are_asked(self, origin: str) -> bool:
        return self._asked.get(origin) is ALL

    def ask_once(self, origin: str) -> Coroutine[None]:
        names_sitemaps = self.politeness.state_of(origin).robots[origin].sitemaps
        with suppress(HostClosed):  # which must not cost the page that has come already
            for name in FILES:
                if name not in self._asked.get(origin, ()) and not (name == "sitemap.xml" and names_sitemaps):
                    reply = yield from self.read(origin, name, "census")
                    if reply and reply.status is None:
                        break
        self._asked[origin] = ALL

    def read(self, origin: str, name: str, purpose: str) -> Coroutine[Reply | None]:
        """None if it may not be requested."""
        self._asked[origin] = (*self._asked.get(origin, ()), name)
        file = FILES[name]
        # A long list's finished hosts would each keep an idle connection, and its memory.
        is_last = self.reader.settings.only_census and name == ALL[-1]
        if reply := (yield from self._get(origin + file.path, file.max_size, purpose, is_last)):
            found = _is_found(name, reply)
            if found and name == "llms.txt":
                found = yield from self._differs_from_any_path(origin, reply.body or b"")
            packed = pack(reply.body or b"") if found and name != "sitemap.xml" else None
            self.politeness.records.append(FileRecord(origin, name, reply.fetched_at, reply.status, found, packed))
        return reply

    def _differs_from_any_path(self, origin: str, body: bytes) -> Coroutine[bool | None]:
        """Any text may be an llms.txt, so only another path can tell. Without that, the usual heading does."""
        other = yield from self._get(f"{origin}/{MADE_UP}.txt", 8192, "census")
        if other and other.status and not _is_found("llms.txt", other):
            return True
        return bool(HEADING.match(body)) and not (other and HEADING.match(other.body or b""))

    def _get(self, url: str, max_size: int, purpose: str, is_last: bool = False) -> Coroutine[Reply | None]:
        reader, reply = self.reader, None
        headers = {"Connection": "close"} if is_last else {}
        for _ in range(1 + robots.MAX_REDIRECTS):
            if reader.blocked(url) or (yield from reader.refusal(url)):
                return None
            request = HttpRequest(url, max_size, headers=headers)
            reply = yield from reader.retrier.ask(request, purpose, may_wait=purpose != "census")
            target = reply.location and normalize(reply.location, url)
            if not target or target_of(target) == "/":
                break
            url = target
        return reply


def _is_found(name: str, reply: Reply) -> bool | None:
    if not reply.status or reply.status >= 500 or reply.status in UNTELLING or reply.status == 202:
        return None
    body = reply.body or b""
    is_page = name != "sitemap.xml" and MARKUP.match(body)
    return reply.status == 200 and not is_page and bool(re.search(FILES[name].sign, body))
