"""Sitemaps (sitemaps.org), read entry by entry, so that a fault in one costs no other.

A strict XML parser stops at the first stray `&`, and lxml's forgiving mode spoils the URLs after it.
"""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from xml.parsers import expat

from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, Link, tidy
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

ASIDES = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
OTHER_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)\w+;")
DATE = re.compile(r"<(?:[\w.-]+:)?(?:lastmod|publication_date)>([^<]*)<")
LINK_TAG = re.compile(r"<(?:[\w.-]+:)?link\s([^<>]*+)>")
ATTRIBUTE = re.compile(r"""(?<![^\s"'])(rel|hreflang|href)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
MAX_VERSIONS = 400_000  # with the entries, fewer than the 2**19 positions that the frontier tells apart


def read_xml_sitemap(url: str, xml: str, prefix: str, parameters: Parameters) -> Document:
    """`prefix` is that of the root element. It tells a page's <loc> from an image's."""
    plain = ASIDES.sub(lambda match: html.escape(match[1] or ""), xml)
    pieces = re.split(rf"<{re.escape(prefix)}(url|sitemap)(?:\s[^<>]*)?>", plain, maxsplit=MAX_LINKS + 1)
    place = re.compile(rf"<{re.escape(prefix)}loc(?:\s[^<>]*)?>([^<]*)<|^\s*+(http[^<]*)</")

    @lru_cache(maxsize=1000)  # the entries of one page's versions all name the same URLs
    def resolve(href: str, kind: str = "alternate") -> str | None:
        if not href or OTHER_ENTITY.search(href):
            return None
        plain_href = REFERENCE.sub(lambda match: html.unescape(match[0]), href)
        return normalize(plain_href, url, parameters=parameters.for_link(kind))

    def link(tag: str, entry: str) -> Link | None:
        found, kind = place.search(entry), "sitemap" if tag == "url" else "sitemap_file"
        target = found and resolve((found[1] or found[2] or "").strip(), kind)
        return Link(target, kind, lastmod=_time(DATE.search(entry)), tag="sitemap") if target else None

    entries = list(map(link, pieces[1::2], pieces[2::2]))
    document = _sitemap(entries, _fault_in(xml))
    pages = ((page, entry) for page, entry in zip(entries[:MAX_LINKS], pieces[2::2], strict=False) if page)
    versions = (version for page, entry in pages if "hreflang" in entry for version in _versions(page, entry, resolve))
    document.links += itertools.islice(versions, MAX_VERSIONS)
    if next(versions, None):
        document.error = f"too many links: cut at the limit of {MAX_VERSIONS} hreflang links"
    return document


def _versions(page: Link, entry: str, resolve: Callable[[str], str | None]) -> Iterator[Link]:
    """An entry's <xhtml:link rel="alternate" hreflang="de" href="..."/>, each with the entry's URL as its text."""
    for tag in LINK_TAG.findall(entry):
        values = {name: (double or single).strip() for name, double, single in ATTRIBUTE.findall(tag)}
        code, target = tidy(values.get("hreflang")), resolve(values.get("href", ""))
        if code and target and values.get("rel", "").lower() == "alternate":
            yield Link(target, "alternate", text=page.target_url, rel="alternate", tag="sitemap", hreflang=code)


def read_text_sitemap(text: str, parameters: Parameters) -> Document:
    lines = (match[0] for match in re.finditer(r"\S[^\r\n]*", text) if not match[0].startswith("#"))
    targets = (normalize(line, parameters=parameters) for line in lines)
    return _sitemap((Link(target, "sitemap", tag="sitemap") if target else None for target in targets), None)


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
