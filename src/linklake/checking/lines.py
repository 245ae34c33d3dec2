"""The line of a page, style sheet, sitemap or feed on which a URL is written."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from linklake.parse.css import urls_in_css
from linklake.parse.faults import has_no_name
from linklake.parse.html import html_of
from linklake.parse.links import REFRESH
from linklake.parse.listings import unpack
from linklake.parse.tree import attribute
from linklake.parse.url_attributes import SELECTOR, urls_in_tag
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters
from linklake.urls.resolver import Resolver

STARTS = (4096, 32_768)  # bytes. A template's faults are on every page, and mostly near its start.
IN_LISTING = re.compile(
    r"""(?:<(?:[\w.-]+:)?(?:loc|link)>\s*+(?:<!\[CDATA\[)?|\shref=["']|^(?=http))([^\s<>"']+)""", re.M
)

# Of a page's links to one URL, these tell the one that a finding is about.
MARKS: dict[str, Callable[[Element], bool]] = {
    "nameless": lambda node: node.tag == "a" and has_no_name(node),
    "nofollow": lambda node: "nofollow" in attribute(node, "rel").lower(),
    "without_alt": lambda node: node.tag == "img" and node.attr("alt") is None,
    "hreflang": lambda node: node.tag == "link" and node.attr("hreflang") is not None,
}


class Wanted(NamedTuple):
    url: str  # with a fragment, if that matters
    role: str | None  # as in the audit's troubled_links, or one of MARKS; None for any


class Source(NamedTuple):
    url: str
    kind: str
    headers: Mapping[str, str]
    body: bytes
    parameters: Parameters


def first_lines(source: Source, wanted: set[Wanted]) -> dict[Wanted, int]:
    """Those that a header or a script gave are left out."""
    read, lines = {"html": _in_html, "css": _in_css}.get(source.kind, _in_listing), dict[Wanted, int]()
    marked = {each.url for each in wanted if each.role in MARKS}  # a cut may take a link's text away
    sizes = [size for size in STARTS if size < len(source.body) and source.kind == "html" and not marked]
    body = unpack(source.body)[0]  # a sitemap may be packed
    for size in (*sizes, None):
        encoding, text = html_of(source.url, source.headers, body[:size], None)
        part = text.replace("\r\n", "\n").replace("\r", "\n")
        part = part[: part.rfind(">") + 1] if size else part
        for href, kind, node, start, end, resolver in read(part, Resolver(source.url, encoding, source.parameters)):
            if source.parameters.dropped:
                resolver = Resolver(resolver.base, encoding, source.parameters.for_link(kind))
            url, fragment = resolver.resolve(href)
            roles = [kind if kind in ("asset", "canonical") else "link", None]
            roles += [mark for mark, fits in MARKS.items() if node is None or fits(node)] if url in marked else []
            for key in {*(Wanted(url or "", role) for role in roles), Wanted(f"{url}#{fragment}", None)} & wanted:
                lines.setdefault(key, part.count("\n", 0, _offset(part, href, start, end)) + 1)
            if len(lines) == len(wanted):
                return lines
    return lines


# The URL as written, its kind, its element if it is in a page, and the stretch of text that holds it.
Written = tuple[str, str, Element | None, int, int, Resolver]


def _in_html(text: str, resolver: Resolver) -> Iterator[Written]:
    document = turbohtml.parse(text, positions=True, allow_declarative_shadow_roots=False)
    if (tag := document.select_one("base[href]")) and (base := normalize(attribute(tag, "href"), resolver.base)):
        resolver = Resolver(base, *resolver.options)
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    nodes = (node for node in document.select(f"{SELECTOR}, meta[http-equiv]") if not node.closest("template"))
    placed = ((line_starts[at[0] - 1] + at[1], node) for node in nodes if (at := node.position))
    for (start, node), (end, _) in pairwise([*placed, (len(text), None)]):
        yield from ((href, kind, node, start, end, resolver) for href, kind in (_urls_of(node) if node else ()))


def _urls_of(node: Element) -> list[tuple[str, str]]:
    if node.tag == "style":
        return [(href, "asset") for href in urls_in_css(node.text)]
    if node.tag == "meta" and (refresh := REFRESH.match(attribute(node, "content")[:10_000])):
        return [(refresh[2] or refresh[3] or refresh[4] or "", "refresh")]
    return urls_in_tag(node, node.attrs, attribute(node, "rel").lower())


def _in_css(text: str, resolver: Resolver) -> Iterator[Written]:
    return ((href, "asset", None, 0, len(text), resolver) for href in urls_in_css(text))


def _in_listing(text: str, resolver: Resolver) -> Iterator[Written]:
    for match in IN_LISTING.finditer(text):
        yield html.unescape(match[1].removesuffix("]]")), "entry", None, *match.span(1), resolver


def _offset(text: str, href: str, start: int, end: int) -> int:
    """A tag may run over several lines. Where the URL is spelt with other escapes, this is the tag's start."""
    spellings = "|".join(map(re.escape, (href.strip(), html.escape(href.strip(), quote=False))))
    found = re.compile(rf"""(?<![^\s"'=(,>\[])(?:{spellings})(?![^\s"'),<>\]])""").search(text, start, end)
    return found.start() if found else start
