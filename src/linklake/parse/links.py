"""The links of an HTML page, in document order."""

import re
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from linklake.parse.css import urls_in_css
from linklake.parse.document import MAX_LINKS, MAX_TEXT, Link, tidy
from linklake.parse.landmarks import Region
from linklake.parse.text import BREAK
from linklake.parse.tree import Tree
from linklake.parse.url_attributes import KINDS, selector_for, urls_in_tag
from linklake.urls.normalize import normalize, origin_of

READ = frozenset({*KINDS, "rel", "hreflang", "alt", "type"})  # the other attributes make no difference to a link
BESIDES_PLAIN = READ - {"href", "rel", "type"}
REFRESH = re.compile(r"""\s*[\d.]+(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
MAX_CACHED = 1_000  # characters in a tag's attributes; data: URLs are far longer
MOST_KNOWN = 500
FROM_ROOT = ("/", "http://", "https://")  # such links are the same on all pages of a site
BLANKS = "".join(map(chr, range(33)))

# Cloudflare puts this in the place of a mailto link, and its script puts the link back.
DISGUISED_EMAIL = "/cdn-cgi/l/email-protection"

_new_link = partial(tuple.__new__, Link)  # a third of the cost of Link(...)


class LinkReader:
    def __init__(self, tree: Tree, url: str, encoding: str, keep_session_ids: bool, nofollow: bool) -> None:
        """The tree must still have its style sheets."""
        self.selector = selector_for(tree)
        self.styles = {node.mem_id: node.text() for node in tree.tags("style")}
        self.tree, self.encoding, self.keep_session_ids, self.nofollow = tree, encoding, keep_session_ids, nofollow
        declared = next((node.attrs["href"] for node in tree.tags("base") if "href" in node.attrs), None)
        self.base = (declared and normalize(declared, url, encoding, keep_session_ids=True)) or url
        path = self.base.partition("?")[0]
        self.folder = path[: path.rindex("/") + 1]
        self.root, self._known = f"{origin_of(self.base)}/", _known_in(self.folder, encoding, keep_session_ids)

    def refresh(self, content: str) -> list[Link]:
        """The link in a Refresh header or meta tag (HTML Standard, 4.2.5.3)."""
        match = REFRESH.match(content[:10_000])
        href = match and (match[1] or match[2] or match[3])
        target = href and normalize(href, self.base, self.encoding, self.keep_session_ids)
        return [Link(target, "refresh", nofollow=self.nofollow)] if target else []

    def read(self, regions: list[Region]) -> list[Link]:
        """From a tree whose blocks are marked, until just past MAX_LINKS. This is most of a page's cost in Python."""
        region_of = {node.mem_id: name for landmark, name in regions for node in landmark.css(self.selector)}
        links: list[Link] = []
        known, nofollow = self._known, self.nofollow
        for node in self.tree.css(self.selector):
            attributes, region = node.attributes, region_of.get(node.mem_id, "main") if region_of else "main"
            if node.tag != "a" or not BESIDES_PLAIN.isdisjoint(attributes):
                links += self._links_of(node, attributes, region)
            elif "href" in attributes:  # nine links in ten
                target, fragment = known.get(href := attributes["href"] or "") or self._resolve(href)
                if target:
                    rel, marked = _read_rel(attributes["rel"]) if "rel" in attributes else (None, False)
                    row = target, "a", fragment, _text(node), rel, nofollow or marked, region, None, "a", None, None
                    links.append(_new_link(row))
            if len(links) > MAX_LINKS:
                break
        return links

    def _links_of(self, node: LexborNode, attributes: dict[str, str | None], region: str) -> Iterable[Link]:
        tag = node.tag or ""
        if tag != "style" and KINDS.keys().isdisjoint(attributes):
            return ()
        pairs = [(name, value or "") for name, value in attributes.items() if name in READ]
        is_small = sum([len(value) for _, value in pairs]) <= MAX_CACHED
        found, rel, nofollow, hreflang, alt = (_read_cached if is_small else _read_tag)(tag, *pairs)
        if tag == "style":
            found += tuple(_elsewhere((href, "asset") for href in urls_in_css(self.styles.get(node.mem_id, ""))))
        nofollow, links = nofollow or self.nofollow, {}
        for href, kind in found:
            target, fragment = self._known.get(href) or self._resolve(href)
            if target:
                text = (_text(node) if kind == "a" else None) or alt or None
                row = target, kind, fragment, text, rel, nofollow, region, None, tag, hreflang, alt
                links[target, kind] = _new_link(row)
        return links.values()

    def _resolve(self, written: str) -> tuple[str | None, str | None]:
        """The URL and the fragment."""
        href, mark, fragment = written.strip(BLANKS).partition("#")
        # Only these depend on more than the folder. "http:" and "http:?a" count as relative too.
        if not href or href[0] == "?" or href[-1] == ":" or ":?" in href:
            return _target(href + mark, self.base, self.encoding, self.keep_session_ids), fragment or None
        base = self.root if href.startswith(FROM_ROOT) else self.folder
        found = _target(href + mark, base, self.encoding, self.keep_session_ids), fragment or None
        if len(self._known) < MOST_KNOWN and len(written) <= MAX_CACHED:
            self._known[written] = found
        return found


@lru_cache(maxsize=64)
def _known_in(folder: str, encoding: str, keep_session_ids: bool) -> dict[str, tuple[str | None, str | None]]:
    """What was resolved on other pages in a folder, which share most of their links."""
    return {}


class TagReading(NamedTuple):
    urls: tuple[tuple[str, str], ...]  # as written, each with its kind
    rel: str | None
    nofollow: bool
    hreflang: str | None
    alt: str | None


def _read_tag(tag: str, *pairs: tuple[str, str]) -> TagReading:
    attributes = dict(pairs)
    rel, nofollow = _read_rel(attributes.get("rel"))
    alt = (tidy(attributes["alt"]) or "") if "alt" in attributes else None
    urls = tuple(_elsewhere(urls_in_tag(tag, attributes, rel)))
    return TagReading(urls, rel, nofollow, tidy(attributes.get("hreflang")), alt)


@lru_cache(maxsize=64)
def _read_rel(written: str | None) -> tuple[str | None, bool]:
    """In lower case, and whether it says nofollow."""
    rel = tidy((written or "").lower())
    return rel, rel is not None and "nofollow" in rel.replace(",", " ").split()


def _elsewhere(urls: Iterable[tuple[str, str]]) -> Iterable[tuple[str, str]]:
    """Only a link can lead to its own page."""
    return [(href, kind) for href, kind in urls if kind == "a" or href.strip(BLANKS).partition("#")[0]]


_read_cached = lru_cache(maxsize=4_000)(_read_tag)  # a site's template repeats its tags on every page


@lru_cache(maxsize=20_000)
def _target(href: str, base: str, encoding: str, keep_session_ids: bool) -> str | None:
    url = normalize(href, base, encoding, keep_session_ids)
    return None if url and DISGUISED_EMAIL in url else url


def _text(anchor: LexborNode) -> str | None:
    return " ".join((anchor.text_lexbor() or "").replace(BREAK, " ").split())[:MAX_TEXT] or _alt(anchor)


def _alt(anchor: LexborNode) -> str | None:
    image = anchor.first_child and anchor.css_first("[alt]")
    return tidy(image.attrs.get("alt")) if image else None
