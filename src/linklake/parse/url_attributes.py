"""Which attributes hold URLs, and the kind of link that each gives.

These are the HTML Standard's (index of attributes), SVG's, two obsolete ones, and those of lazy loaders.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from linklake.parse.css import urls_in_css
from linklake.parse.tree import Tree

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
TAGS = sorted({"style", *(tag for name, kinds in KINDS.items() if name != "background" for tag in kinds)} - {ANY_TAG})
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
CANDIDATE = re.compile(r"[\s,]*+(?:(\S*[^\s,]),+(?=\s|$)|(\S++)(?:[^,(]|\([^)]*+\)?)*+)", re.A)


def link_kind(rel: str | None, media_type: str | None) -> str:
    """Of a link tag, or of a Link header."""
    rels = set((rel or "").split())
    if "alternate" in rels and (media_type or "").strip().lower().startswith(FEED_TYPES):
        rels.add("feed")
    return next((kind for kind, names in REL_KINDS.items() if rels & names), "other")


def selector_for(tree: Tree) -> str:
    """Each part of a selector costs time on every element, so the tags that the page lacks are left out."""
    return ":is([background], [itemscope], [style*='(']" + "".join(f", {tag}" for tag in TAGS if tag in tree) + ")"


def urls_in_tag(tag: str, attributes: Mapping[str, str | None], rel: str | None) -> Iterator[tuple[str, str]]:
    """Each URL as written, with its kind."""
    for name, value in attributes.items():
        if (kinds := KINDS.get(name)) and (kind := kinds.get(tag) or kinds.get(ANY_TAG)):
            kind = link_kind(rel, attributes.get("type")) if kind == BY_REL else kind
            is_template = name.startswith("data-") and "{" in (value or "")  # which a script fills in
            is_unused = (name == "xlink:href" and "href" in attributes) or (
                tag == "input" and name == "src" and (attributes.get("type") or "").lower() != "image"
            )
            if not (is_template or is_unused):
                yield from ((href, kind) for href in _splitter(name)(value or ""))


def _splitter(name: str) -> Callable[[str], Iterable[str]]:
    if name.endswith("srcset"):
        return lambda value: map("".join, CANDIDATE.findall(value))
    return urls_in_css if name == "style" else str.split if name in ("ping", "itemtype") else lambda value: [value]
