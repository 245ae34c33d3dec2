"""The links of an HTML page, in document order."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from linklake.extract.document import MAX_LINKS, Link, tidy
from linklake.web.urls import normalize

LINKING = ":is([href], [src])"
LANDMARKS = ":is(nav, header, footer, aside, main, [role])"
ROLES = {
    "navigation": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "main": "main",
}
SOURCES = {"frame": "frame", "iframe": "frame"} | dict.fromkeys(
    ("img", "script", "source", "video", "audio", "embed", "track"), "asset"
)
ASSET_RELS = {"stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"}
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
REFRESH = re.compile(r"""\s*[\d.]+(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
BLANKS = "".join(map(chr, range(33)))

# Pages in one folder share most of their links.
_resolve = lru_cache(maxsize=20_000)(normalize)


def find_regions(tree: LexborHTMLParser) -> list[tuple[LexborNode, str]]:
    """The page's landmarks, outer before inner."""
    named = ((node, ROLES.get(node.attrs.get("role") or "", node.tag)) for node in tree.css(LANDMARKS))
    return [(node, name) for node, name in named if name is not None and name in ROLES.values()]


class LinkReader:
    def __init__(self, tree: LexborHTMLParser, url: str, encoding: str, sessions: bool, nofollow: bool) -> None:
        self.tree, self.encoding, self.sessions, self.nofollow = tree, encoding, sessions, nofollow
        declared = next((node.attrs["href"] for node in tree.tags("base") if "href" in node.attrs), None)
        self.base = (declared and normalize(declared, url, encoding, sessions=True)) or url
        path = self.base.partition("?")[0]
        self.folder = path[: path.rindex("/") + 1]

    def refresh(self, content: str) -> list[Link]:
        """The link in a Refresh header or meta tag (HTML Standard, 4.2.5.3)."""
        match = REFRESH.match(content[:10_000])
        href = match and (match[1] or match[2] or match[3])
        target = href and normalize(href, self.base, self.encoding, self.sessions)
        return [Link(target, "refresh", nofollow=self.nofollow)] if target else []

    def read(self, regions: list[tuple[LexborNode, str]]) -> list[Link]:
        """Stops at one more than MAX_LINKS. This loop is most of what a page costs in Python."""
        region_of = {node.mem_id: name for landmark, name in regions for node in landmark.css(LINKING)}
        links: list[Link] = []
        for node in self.tree.css(LINKING):
            tag, attributes = node.tag, node.attributes
            rel = tidy(attributes["rel"].lower()) if attributes.get("rel") else None  # type: ignore[union-attr]
            if tag == "a" or tag == "area":
                kind, name = "a", "href"
            elif tag == "link":
                kind, name = _link_kind(rel, attributes.get("type")), "href"
            else:
                kind, name = SOURCES.get(tag or "", ""), "src"
            if not kind or name not in attributes or not (attributes[name] or kind == "a"):
                continue
            href, mark, fragment = (attributes[name] or "").strip(BLANKS).partition("#")
            # Only these depend on more than the folder. "http:" and "http:?a" count as relative too.
            base = self.base if not href or href[0] == "?" or href[-1] == ":" or ":?" in href else self.folder
            if not (target := _resolve(href + mark, base, self.encoding, self.sessions)):
                continue
            text = (tidy(node.text()) or _alt(node)) if kind == "a" else tidy(attributes.get("alt"))
            nofollow = self.nofollow or (rel is not None and "nofollow" in rel.replace(",", " ").split())
            region = region_of.get(node.mem_id, "main") if region_of else "main"
            links.append(Link(target, kind, fragment or None, text, rel, nofollow, region))
            if len(links) > MAX_LINKS:
                break
        return links


def _link_kind(rel: str | None, media_type: str | None) -> str:
    rels = set((rel or "").split())
    if "canonical" in rels:
        return "canonical"
    if rels & ASSET_RELS:
        return "asset"
    if "feed" in rels or ("alternate" in rels and (media_type or "").strip().lower().startswith(FEED_TYPES)):
        return "feed"
    return "alternate" if "alternate" in rels else ""


def _alt(anchor: LexborNode) -> str | None:
    image = anchor.css_first("[alt]")
    return tidy(image.attrs.get("alt")) if image else None
