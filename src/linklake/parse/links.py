"""The links of an HTML page, in document order."""

import re
from functools import lru_cache, partial

from selectolax.lexbor import LexborNode

from linklake.parse.document import MAX_LINKS, Link, tidy
from linklake.parse.landmarks import Region
from linklake.parse.tree import Tree
from linklake.urls.normalize import normalize

LINKING = ":is([href], [src])"

SOURCES = {"frame": "frame", "iframe": "frame"} | dict.fromkeys(
    ("img", "script", "source", "video", "audio", "embed", "track"), "asset"
)
ASSET_RELS = {"stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"}
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
REFRESH = re.compile(r"""\s*[\d.]+(?=[;,\s])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
BLANKS = "".join(map(chr, range(33)))

# Pages in one folder share most of their links.
_resolve = lru_cache(maxsize=20_000)(normalize)
_new_link = partial(tuple.__new__, Link)  # a third of the cost of Link(...)


class LinkReader:
    def __init__(self, tree: Tree, url: str, encoding: str, keep_session_ids: bool, nofollow: bool) -> None:
        self.tree, self.encoding, self.keep_session_ids, self.nofollow = tree, encoding, keep_session_ids, nofollow
        declared = next((node.attrs["href"] for node in tree.tags("base") if "href" in node.attrs), None)
        self.base = (declared and normalize(declared, url, encoding, keep_session_ids=True)) or url
        path = self.base.partition("?")[0]
        self.folder = path[: path.rindex("/") + 1]

    def refresh(self, content: str) -> list[Link]:
        """The link in a Refresh header or meta tag (HTML Standard, 4.2.5.3)."""
        match = REFRESH.match(content[:10_000])
        href = match and (match[1] or match[2] or match[3])
        target = href and normalize(href, self.base, self.encoding, self.keep_session_ids)
        return [Link(target, "refresh", nofollow=self.nofollow)] if target else []

    def read(self, regions: list[Region]) -> list[Link]:
        """Stops at one more than MAX_LINKS. This loop is most of what a page costs in Python."""
        region_of = {node.mem_id: name for landmark, name in regions for node in landmark.css(LINKING)}
        links: list[Link] = []
        for node in self.tree.css(LINKING):
            attributes = node.attributes
            if (tag := node.tag) == "a" and "rel" not in attributes:  # nine links in ten
                kind, name, rel, nofollow = "a", "href", None, self.nofollow
            else:
                kind, name, rel = _classify(tag, attributes)
                nofollow = self.nofollow or (rel is not None and "nofollow" in rel.replace(",", " ").split())
            if name not in attributes or not (attributes[name] or kind == "a"):
                continue
            href, mark, fragment = (attributes[name] or "").strip(BLANKS).partition("#")
            # Only these depend on more than the folder. "http:" and "http:?a" count as relative too.
            base = self.base if not href or href[0] == "?" or href[-1] == ":" or ":?" in href else self.folder
            if not (target := _resolve(href + mark, base, self.encoding, self.keep_session_ids)):
                continue
            text = (tidy(node.text_lexbor()) or _alt(node)) if kind == "a" else tidy(attributes.get("alt"))
            region = region_of.get(node.mem_id, "main") if region_of else "main"
            links.append(_new_link((target, kind, fragment or None, text, rel, nofollow, region, None)))
            if len(links) > MAX_LINKS:
                break
        return links


def _classify(tag: str | None, attributes: dict[str, str | None]) -> tuple[str, str, str | None]:
    """An element's kind of link, the attribute that holds the URL (empty if it is no link), and its rel."""
    rel = tidy((attributes.get("rel") or "").lower())
    if tag in ("a", "area"):
        return "a", "href", rel
    if tag == "link":
        return (kind := link_kind(rel, attributes.get("type"))), kind and "href", rel
    return (kind := SOURCES.get(tag or "", "")), kind and "src", rel


def link_kind(rel: str | None, media_type: str | None) -> str:
    rels = set((rel or "").split())
    if "canonical" in rels:
        return "canonical"
    if rels & ASSET_RELS:
        return "asset"
    if "feed" in rels or ("alternate" in rels and (media_type or "").strip().lower().startswith(FEED_TYPES)):
        return "feed"
    return "alternate" if "alternate" in rels else ""


def _alt(anchor: LexborNode) -> str | None:
    image = anchor.first_child and anchor.css_first("[alt]")
    return tidy(image.attrs.get("alt")) if image else None
