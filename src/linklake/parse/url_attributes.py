"""Which attributes hold URLs, and the kind of link that each gives.

These are the HTML Standard's (index of attributes), SVG's, two obsolete ones, and those of lazy loaders.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from turbohtml import Element

from linklake.parse.css import urls_in_css
from linklake.parse.tree import attribute

MEDIA = ("img", "source", "video", "audio")
SVG_ASSETS = dict.fromkeys(("image", "use", "feImage", "feimage", "script"), "asset")
SOURCES = dict.fromkeys((*MEDIA, "script", "embed", "track", "input"), "asset") | {"frame": "frame", "iframe": "frame"}
LAZY = dict.fromkeys(MEDIA, "asset")
ANY_TAG = "*"
BY_REL = "rel"  # the kind depends on it

# By attribute, then by tag.
KINDS: dict[str, dict[str, str]] = {
    "href": {"a": "a", "area": "a", "link": BY_REL} | SVG_ASSETS,
    "xlink:href": {"a": "a"} | SVG_ASSETS,
    "src": SOURCES,
    "srcset": {"img": "asset", "source": "asset"},
    "imagesrcset": {"link": "asset"},
    "poster": {"video": "asset"},
    "data": {"object": "asset"},
    "background": dict.fromkeys(("body", "table", "tr", "td", "th"), "asset"),
    "style": {ANY_TAG: "asset"},
    "data-src": LAZY | {"iframe": "frame"},
    "data-lazy-src": LAZY | {"iframe": "frame"},
    "data-original": {"img": "asset"},
    "data-srcset": LAZY,
    "data-lazy-srcset": LAZY,
    "data-poster": {"video": "asset"},
    "cite": dict.fromkeys(("blockquote", "q", "del", "ins"), "reference"),
    "longdesc": {"img": "reference"},
    "action": {"form": "form"},
    "formaction": {"button": "form", "input": "form"},
    "ping": {"a": "other", "area": "other"},
    "itemid": {ANY_TAG: "other"},
    "itemtype": {ANY_TAG: "other"},
}
KINDS_BY_TAG = {
    tag: {name: kind for name, kinds in KINDS.items() if (kind := kinds.get(tag) or kinds.get(ANY_TAG))}
    for kinds in KINDS.values()
    for tag in kinds
}
TAGS = sorted({"style", *KINDS_BY_TAG} - {ANY_TAG, *KINDS["background"]})
SELECTOR = ", ".join([*TAGS, "[background]", "[itemscope]", "[style*='(']"])
# Link types (HTML Standard, 4.6.7), in the order in which they decide.
REL_KINDS = {
    "canonical": {"canonical"},
    "asset": {
        "stylesheet",
        "icon",
        "apple-touch-icon",
        "mask-icon",
        "preload",
        "modulepreload",
        "prefetch",
        "manifest",
    },
    "feed": {"feed"},
    "alternate": {"alternate"},
    "next": {"next", "prev", "previous"},
    "reference": {"author", "help", "license", "search", "privacy-policy", "terms-of-service"},
}
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
# A URL runs to the next white space. Unless it ends in commas, descriptors follow, up to a comma outside brackets.
CANDIDATE = re.compile(r"([^ \t\n\f\r,][^ \t\n\f\r]*+)(?:(?<=,)|(?:[^,(]++|\([^)]*+\)?)*+)")


@lru_cache(maxsize=256)
def link_kind(rel: str | None, media_type: str | None) -> str:
    """Of a link tag, or of a Link header."""
    rels = set((rel or "").split())
    if "alternate" in rels and (media_type or "").strip().lower().startswith(FEED_TYPES):
        rels.add("feed")
    return next((kind for kind, names in REL_KINDS.items() if rels & names), "other")


def urls_in_tag(node: Element, attributes: Iterable[str], rel: str | None) -> list[tuple[str, str]]:
    """Each URL in these attributes as written, with its kind."""
    found, tag = [], node.tag
    kinds = KINDS_BY_TAG.get(tag) or KINDS_BY_TAG[ANY_TAG]
    for name in attributes:
        if name in kinds and (value := node.attr(name)) is not None and _is_used(node, name, value):
            kind = link_kind(rel, node.attr("type")) if kinds[name] == BY_REL else kinds[name]
            found += [(href, kind) for href in SPLITTERS[name](value)] if name in SPLITTERS else [(value, kind)]
    return found


def _is_used(node: Element, name: str, value: str) -> bool:
    if name == "src":
        return node.tag != "input" or attribute(node, "type").lower() == "image"
    if name == "xlink:href":
        return node.attr("href") is None
    return not (name.startswith("data-") and "{" in value)  # a template, which a script fills in


def _candidates(srcset: str) -> Iterable[str]:
    return [url.rstrip(",") for url in CANDIDATE.findall(srcset)]


SPLITTERS: dict[str, Callable[[str], Iterable[str]]] = {"style": urls_in_css, "ping": str.split, "itemtype": str.split}
SPLITTERS |= {name: _candidates for name in KINDS if name.endswith("srcset")}
