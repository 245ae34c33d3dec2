"""The one pass that every HTML page goes through."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

from selectolax.lexbor import LexborNode

from linklake.parse.declarations import declarations
from linklake.parse.directives import directives
from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, tidy
from linklake.parse.encoding import decode
from linklake.parse.headings import read_headings
from linklake.parse.landmarks import find_landmarks
from linklake.parse.language import language
from linklake.parse.links import LinkReader
from linklake.parse.media_types import content_type
from linklake.parse.nesting import within_limits
from linklake.parse.opt_outs import opt_outs
from linklake.parse.text import BREAK, drop_unseen, main_hash, mark_blocks, text_hash, text_of
from linklake.parse.tree import Tree
from linklake.parse.words import count_words
from linklake.parse.xhtml import as_html
from linklake.settings import Settings

XHTML = "application/xhtml+xml"
HTML_TYPES = ("text/html", XHTML)
UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
COLUMNS = (
    "title", "description", "h1", "headings", "canonical_url", "noindex", "opt_outs", "declared_lang", "lang",
    "word_count", "text_hash", "main_hash", "menu_text", "anchor_ids",
)  # fmt: skip
MAX_CODE_BLOCKS = 200  # nested ones would each be read again
# MIME Sniffing Standard, 7.1.
HTML_START = re.compile(
    rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|!--)[\s>]",
    re.I,
)


def is_html(media_type: str, body: bytes) -> bool:
    return media_type in HTML_TYPES or (media_type in UNKNOWN_TYPES and HTML_START.match(body) is not None)


def html_of(url: str, headers: Mapping[str, str], body: bytes, rendered: str | None) -> tuple[str, str]:
    """The page's encoding, and the HTML to read."""
    encoding, html = decode(url, headers, body)
    if rendered is not None:
        return encoding, rendered
    return encoding, as_html(html) if content_type(headers.get("content-type", "")).media_type == XHTML else html


def read_html(
    url: str,
    headers: Mapping[str, str],
    body: bytes,
    settings: Settings,
    rendered: str | None = None,
    with_declarations: bool = False,
) -> Document:
    encoding, html = html_of(url, headers, body, rendered)
    html, error = within_limits(html)
    tree = Tree(html)
    declared = declarations(tree) if with_declarations else None
    metas, agent = _metas(tree), settings.robots_agent
    robots = directives([headers.get("x-robots-tag", ""), *metas.get("robots", ()), *metas.get(agent, ())], agent)

    reader = LinkReader(tree, url, encoding, keep_session_ids=not settings.traps, nofollow="nofollow" in robots)
    drop_unseen(tree)
    mark_blocks(tree)
    refreshes = [headers.get("refresh", ""), *metas.get("refresh", ())]
    regions, anchor_ids = find_landmarks(tree)
    links = [link for content in refreshes for link in reader.refresh(content)][:1] + reader.read(regions)
    if len(links) > MAX_LINKS:
        links, error = links[:MAX_LINKS], error or TOO_MANY_LINKS

    text = text_of(tree.body)
    menus = "\n".join([text_of(node) for node, name in regions[:100] if name in ("nav", "footer")])
    menu_text = "\n".join(dict.fromkeys(menus.split("\n"))).strip() or None
    root = next(tree.tags("html")).attrs
    code_lines = {line for node in islice(tree.tags("pre"), MAX_CODE_BLOCKS) for line in text_of(node).split("\n")}
    columns: dict[str, object] = {
        "title": _first_text(filter(_is_html_element, tree.tags("title"))),
        "description": tidy(metas.get("description", [""])[0]),
        "h1": _first_text(tree.tags("h1")),
        "headings": read_headings(tree),
        "canonical_url": next((link.target_url for link in links if link.kind == "canonical"), None),
        "noindex": "noindex" in robots,
        "opt_outs": opt_outs(headers, ((name, value) for name in metas for value in metas[name]), agent),
        "declared_lang": tidy(root.get("lang") or root.get("xml:lang")),
        "lang": language(text, code_lines),
        "word_count": count_words(text),
        "text_hash": (whole := text_hash(text)),
        "main_hash": main_hash(text, menu_text) if menu_text else whole,
        "menu_text": menu_text,
        "anchor_ids": anchor_ids,
        "declarations": declared,
    }
    return Document("html", links, text, error, columns, nofollow="nofollow" in robots)


def _metas(tree: Tree) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        if name := attributes.get("name") or attributes.get("http-equiv"):
            metas.setdefault(name.strip().lower(), []).append(attributes.get("content") or "")
    return metas


def _is_html_element(node: LexborNode) -> bool:
    """SVG and MathML have titles of their own."""
    parent = node.parent
    while parent and parent.tag not in ("svg", "math", "head"):
        parent = parent.parent
    return parent is None or parent.tag == "head"


def _first_text(nodes: Iterable[LexborNode]) -> str | None:
    return next((tidy(node.text().replace(BREAK, " ")) for node in nodes), None)
