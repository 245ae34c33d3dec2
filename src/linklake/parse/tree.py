"""A parsed page, ready to be read: with its templates and code emptied, and with a mark at each edge of a block."""

from functools import cached_property

import turbohtml
from turbohtml import Document, Element, Text

BREAK = "\x01"
BLOCKS = (
    "p", "div", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "nav", "header", "footer", "aside",
    "main", "blockquote", "figcaption", "address", "summary", "button", "form", "figure", "details", "dialog",
    "fieldset", "legend", "center", "hgroup", "search",
)  # fmt: skip
# An item ends where the next begins or its list ends, which saves a mark.
ITEMS = ("li", "td", "th", "dt", "dd", "option", "caption", "br", "hr")
LISTS = ("ul", "ol", "dl", "table", "select")
UNSEEN = ("script", "style", "iframe", "noframes", "noembed")
JSON_LD = "application/ld+json"


def _parse(html: str, scripting: bool = False) -> Document:
    document = turbohtml.parse(html, positions=False, scripting=scripting, allow_declarative_shadow_roots=False)
    for template in list(document.iter_elements("template")):
        template.clear()
    return document


class Tree:
    def __init__(self, html: str) -> None:
        self.html, self.document = html, _parse(html)
        self.styles: dict[Element, str] = {}
        self.scripts: dict[Element, str] = {}
        self.json_ld: list[str] = []
        self._set_code_aside()
        self._mark_blocks()
        self.select, self.tags = self.document.select, self.document.find_all
        self.body = self.document.find("body")

    def _set_code_aside(self) -> None:
        """The elements stay, since they may link to something."""
        for node in list(self.document.iter_elements(UNSEEN)):
            if node.tag == "style":
                self.styles[node] = node.text
            elif node.tag == "script" and attribute(node, "type").partition(";")[0].strip().lower() == JSON_LD:
                self.json_ld.append(node.text)
            elif node.tag == "script":
                self.scripts[node] = node.text
            node.clear()

    def _mark_blocks(self) -> None:
        for node in list(self.document.iter_elements(BLOCKS + ITEMS + LISTS)):
            if (tag := node.tag) not in LISTS:
                node.insert_before(Text(BREAK))
            if tag not in ITEMS:
                node.insert_after(Text(BREAK))

    @cached_property
    def declared_base(self) -> str | None:
        return next((href for node in self.tags("base") if (href := node.attr("href")) is not None), None)

    def is_in_head(self, node: Element) -> bool:
        """In a browser that runs scripts. Without them, an image inside noscript ends the head."""
        if parent_tag(node) == "head":
            return True
        return bool(self.tags("noscript")) and self._parents_with_scripts.get(node.html) == "head"

    def is_in_noscript(self, node: Element) -> bool:
        """Of a link or meta tag, also where the parser has moved it out."""
        return bool(self.tags("noscript")) and node.html not in self._parents_with_scripts

    @cached_property
    def _parents_with_scripts(self) -> dict[str, str | None]:
        """Of the link and meta tags."""
        nodes = _parse(self.html, scripting=True).select("link, meta")
        return {node.html: parent_tag(node) for node in reversed(nodes)}


def attribute(node: Element, name: str) -> str:
    """Empty if it is missing."""
    return node.attr(name) or ""


def parent_tag(node: Element) -> str | None:
    return parent.tag if isinstance(parent := node.parent, Element) else None
