"""The other registered domains that a page's HTML loads from, without a click."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from linklake.parse.css import urls_in_css
from linklake.parse.document import MAX_LINKS
from linklake.parse.tree import Tree, attribute, parent_tag
from linklake.parse.url_attributes import KINDS, urls_in_tag
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of, normalize

MAX_ORIGINS = 1_000
TAG_KINDS = {"script": "script", "iframe": "frame", "frame": "frame"}
TAG_KINDS |= dict.fromkeys(("video", "audio", "track", "embed", "object"), "media")
TAGS = (*TAG_KINDS, "link", "img", "source", "input", "image")
LOADING = {name for name, kinds in KINDS.items() if {"asset", "frame"} & {*kinds.values()}} - {"style"}
PRELOAD_KINDS = {"script": "script", "style": "style", "font": "font", "image": "image"}
PRELOAD_KINDS |= dict.fromkeys(("video", "audio", "track"), "media")
ICONS = {"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"}
CSS_PARTS = re.compile(r"""(@font-face[^}]*+|@import(?:"[^"]*+"?|'[^']*+'?|\([^)]*+\)?|[^;"'(])*+)""")
CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
# Only the host counts, and a page has few hosts but many URLs.
ORIGIN = re.compile(r"(?:https?:)?//[\w.-]++/|/(?=\w)|data:")


def third_parties(url: str, tree: Tree) -> list[dict[str, str]]:
    base = (tree.declared_base and normalize(tree.declared_base, url)) or url
    loads = islice(_loads(tree), MAX_LINKS)
    origins = dict.fromkeys((_shortened(href), kind) for href, kind in loads)
    targets = ((normalize(origin, base), kind) for origin, kind in islice(origins, MAX_ORIGINS) if origin.strip())
    found, own = {(domain_of(host_of(target)), kind) for target, kind in targets if target}, domain_of(host_of(url))
    return [{"domain": domain, "kind": kind} for domain, kind in sorted(found) if domain != own]


def _shortened(href: str) -> str:
    """To another that has the same host."""
    if start := ORIGIN.match(href):
        return start[0]
    return "" if href.startswith("#") else "." if href[:1].isalnum() and ":" not in href else href


def _loads(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each URL as written, with its kind."""
    for node in tree.document.iter_elements(TAGS):
        if node.tag == "link":
            if kind := _link_kind(node):
                yield from ((href, kind) for href, _ in urls_in_tag(node, ("href", "imagesrcset"), None))
            continue
        kind = TAG_KINDS.get(node.tag, "image")
        if node.tag == "source" and parent_tag(node) in ("video", "audio"):
            kind = "media"
        for name in node.attrs:
            for href, _ in urls_in_tag(node, (name,), None) if name in LOADING else ():
                yield href, "image" if name.endswith("poster") else kind
    for node in tree.select("[style*='url('], [background]"):
        yield from ((href, "image") for href, _ in urls_in_tag(node, ("style", "background"), None))
    for css in tree.styles.values():
        if "//" in css or tree.declared_base:
            yield from _css_loads(css)


def _link_kind(node: Element) -> str | None:
    rels = set(attribute(node, "rel").lower().split())
    if "stylesheet" in rels:
        return "style"
    if "modulepreload" in rels:
        return "script"
    if "preload" in rels or "prefetch" in rels:
        return PRELOAD_KINDS.get(attribute(node, "as").lower())
    return "image" if rels & ICONS else None


def _css_loads(css: str) -> Iterator[tuple[str, str]]:
    for part in CSS_PARTS.split(CSS_COMMENT.sub("", css)):
        kind = "font" if part.startswith("@font-face") else "style" if part.startswith("@import") else "image"
        if kind == "style" or "url(" in part or "image-set(" in part:
            yield from ((href, kind) for href in urls_in_css(part))
