"""The one pass that every HTML page goes through."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from turbohtml import Element

from linklake.parse.declarations import declarations
from linklake.parse.directives import directives, says_noindex
from linklake.parse.document import MAX_LINKS, TOO_MANY_LINKS, Document, tidy
from linklake.parse.encoding import decode
from linklake.parse.faults import json_ld_errors, links_without_text
from linklake.parse.hash_routes import with_routes
from linklake.parse.headings import read_headings
from linklake.parse.landmarks import find_anchors, find_regions
from linklake.parse.language import language
from linklake.parse.links import LinkReader
from linklake.parse.media_types import content_type
from linklake.parse.opt_outs import opt_outs
from linklake.parse.scripts import anchors_in_scripts, role_of_scripts
from linklake.parse.text import main_hash, text_hash, text_of
from linklake.parse.tree import BREAK, Tree, attribute
from linklake.parse.words import count_words
from linklake.parse.xhtml import as_html
from linklake.settings import Settings
from linklake.urls.parameters import Parameters

XHTML = "application/xhtml+xml"
HTML_TYPES = ("text/html", XHTML)
UNKNOWN_TYPES = ("", "unknown/unknown", "application/unknown", "*/*")
COLUMNS = (
    "title", "description", "h1", "headings", "canonical_url", "noindex", "opt_outs", "declared_lang", "lang",
    "word_count", "text_hash", "main_hash", "menu_text", "anchor_ids", "images_without_alt", "meta_csp", "scripts",
    "links_without_text", "json_ld_errors", "app_links",
)  # fmt: skip
CSP = "content-security-policy"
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
    site_opt_outs: Collection[str] = (),
) -> Document:
    encoding, html = html_of(url, headers, body, rendered)
    tree, error = Tree(html), None
    declared = declarations(tree) if with_declarations else None
    (metas, pragmas), agent = _metas(tree), settings.robots_agent
    policies = [attribute(node, "content") for node in pragmas.get(CSP, ()) if tree.is_in_head(node)]
    robots = directives([headers.get("x-robots-tag", ""), *metas.get("robots", ()), *metas.get(agent, ())], agent)

    parameters = Parameters.of(settings)
    reader = LinkReader(tree, url, encoding, parameters, nofollow="nofollow" in robots)
    regions = find_regions(tree)
    links = reader.refresh(headers.get("refresh", ""), pragmas.get("refresh", ())) + reader.read(regions)
    if len(links) > MAX_LINKS:
        links, error = links[:MAX_LINKS], TOO_MANY_LINKS
    anchors = list(dict.fromkeys(find_anchors(tree) + anchors_in_scripts(tree)))
    if rendered is not None:
        links = with_routes(links, url, {reader.resolve(url)[0], reader.resolve("")[0]}, set(anchors), parameters)

    text = text_of(tree.body)
    menus = "\n".join([text_of(node) for node, name in regions[:100] if name in ("nav", "footer")])
    menu_text = "\n".join(dict.fromkeys(menus.split("\n"))).strip() or None
    root = tree.tags("html")[0]
    code_lines = {line for node in islice(tree.tags("pre"), MAX_CODE_BLOCKS) for line in text_of(node).split("\n")}
    columns: dict[str, object] = {
        "title": _first_text(filter(_is_html_element, tree.tags("title"))),
        "description": tidy(metas.get("description", [""])[0]),
        "h1": _first_text(tree.tags("h1")),
        "headings": read_headings(tree),
        "canonical_url": next((link.target_url for link in links if link.kind == "canonical"), None),
        "noindex": says_noindex(headers.get("x-robots-tag", ""), metas, agent),
        "opt_outs": opt_outs(headers, ((name, value) for name in metas for value in metas[name]), agent, site_opt_outs),
        "declared_lang": (declared_lang := tidy(root.attr("lang") or root.attr("xml:lang"))),
        "lang": language(text, code_lines, declared_lang),
        "word_count": (words := count_words(text)),
        "text_hash": (whole := text_hash(text)),
        "main_hash": main_hash(text, menu_text) if menu_text else whole,
        "menu_text": menu_text,
        "anchor_ids": anchors,
        "images_without_alt": reader.images_without_alt(),
        "links_without_text": links_without_text(reader, links),
        "json_ld_errors": json_ld_errors(tree),
        "app_links": reader.app_links,
        "meta_csp": ", ".join(policies) or None,
        "scripts": role_of_scripts(tree, words, rendered is not None),
        "declarations": declared,
    }
    return Document("html", links, text, error, columns, nofollow="nofollow" in robots, tree=tree)


def _metas(tree: Tree) -> tuple[dict[str, list[str]], dict[str, list[Element]]]:
    """The contents by name or http-equiv, and the tags by http-equiv."""
    metas: dict[str, list[str]] = {}
    pragmas: dict[str, list[Element]] = {}
    for node in tree.tags("meta"):
        pragma = node.attr("http-equiv")
        if name := node.attr("name") or pragma:
            metas.setdefault(name.strip().lower(), []).append(attribute(node, "content"))
        if pragma:
            pragmas.setdefault(pragma.strip().lower(), []).append(node)
    return metas, pragmas


def _is_html_element(node: Element) -> bool:
    """SVG and MathML have titles of their own."""
    return node.closest("svg, math") is None


def _first_text(nodes: Iterable[Element]) -> str | None:
    return next((tidy(node.text.replace(BREAK, " ")) for node in nodes), None)
