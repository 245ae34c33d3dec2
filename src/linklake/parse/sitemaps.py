"""Sitemaps (sitemaps.org), read entry by entry, so that a fault in one costs no other.

A strict XML parser stops at the first stray `&`, and lxml's forgiving mode spoils the URLs after it.
"""

import html
import itertools
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from xml.parsers import expat

from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, Link
from linklake.urls.normalize import normalize

ASIDES = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
OTHER_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)\w+;")
DATE = re.compile(r"<(?:[\w.-]+:)?(?:lastmod|publication_date)>([^<]*)<")


def read_xml_sitemap(url: str, xml: str, prefix: str, keep_session_ids: bool) -> Document:
    """`prefix` is that of the root element. It tells a page's <loc> from an image's."""
    plain = ASIDES.sub(lambda match: html.escape(match[1] or ""), xml)
    pieces = re.split(rf"<{re.escape(prefix)}(url|sitemap)(?:\s[^<>]*)?>", plain, maxsplit=MAX_LINKS + 1)
    place = re.compile(rf"<{re.escape(prefix)}loc(?:\s[^<>]*)?>([^<]*)<|^\s*+(http[^<]*)</")

    def link(tag: str, entry: str) -> Link | None:
        found = place.search(entry)
        if not (href := found and (found[1] or found[2] or "").strip()) or OTHER_ENTITY.search(href):
            return None
        target = normalize(
            REFERENCE.sub(lambda match: html.unescape(match[0]), href), url, keep_session_ids=keep_session_ids
        )
        kind = "sitemap" if tag == "url" else "sitemap_file"
        return Link(target, kind, lastmod=_time(DATE.search(entry))) if target else None

    return _sitemap(map(link, pieces[1::2], pieces[2::2]), _fault_in(xml))


def read_text_sitemap(text: str, keep_session_ids: bool) -> Document:
    lines = (match[0] for match in re.finditer(r"\S[^\r\n]*", text) if not match[0].startswith("#"))
    targets = (normalize(line, keep_session_ids=keep_session_ids) for line in lines)
    return _sitemap((Link(target, "sitemap") if target else None for target in targets), None)


def _sitemap(entries: Iterable[Link | None], fault: str | None) -> Document:
    found = list(itertools.islice(entries, MAX_LINKS + 1))
    if bad := found.count(None):
        fault = fault or f"no valid URL in {bad} of {len(found)} entries"
    error = TOO_MANY_LINKS if len(found) > MAX_LINKS else fault and f"broken sitemap: {fault}"
    return Document("sitemap", list(filter(None, found[:MAX_LINKS])), error=error)


def _fault_in(xml: str) -> str | None:
    try:
        expat.ParserCreate().Parse(xml, True)
    except expat.ExpatError as error:
        return str(error)
    return None


def _time(found: re.Match[str] | None) -> datetime | None:
    """A W3C datetime, which may stop after the year or the month. One without a zone is taken as UTC."""
    text = found[1].strip() if found else ""
    try:
        time = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
