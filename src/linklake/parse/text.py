"""A page's text as a reader sees it."""

import hashlib
import re
from itertools import filterfalse

from selectolax.lexbor import LexborNode

from linklake.parse.tree import Tree

BREAK = "\x01"
BLOCKS = (
    "p", "div", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "nav", "header", "footer", "aside",
    "main", "blockquote", "figcaption", "address", "summary", "button", "form", "figure", "details", "dialog",
    "fieldset", "legend", "center", "hgroup", "search",
)  # fmt: skip
# An item ends where the next begins or its list ends, which saves a mark.
ITEMS = ("li", "td", "th", "dt", "dd", "option", "caption", "br", "hr")
LISTS = ("ul", "ol", "dl", "table", "select")
SPACES = re.compile("   *")  # quicker than "  +", which `re` tries at every single space
UNSEEN = ("script", "style", "iframe", "noframes", "noembed")


def drop_unseen(tree: Tree) -> None:
    """Empty the elements whose content is code. The elements stay, since they may link to something."""
    for node in tree.tags(*UNSEEN):
        if (content := node.first_child) and content.is_text_node:
            content.decompose()


def mark_blocks(tree: Tree) -> None:
    mark = BREAK.encode()  # once, rather than for each node
    for node in tree.tags(*BLOCKS, *ITEMS):
        node.insert_before(mark)
    for node in tree.tags(*BLOCKS, *LISTS):
        node.insert_after(mark)


def text_of(node: LexborNode | None) -> str:
    """The paragraphs, headings and cells under a node of a marked tree, one a line."""
    text = BREAK.join(filter(None, map(str.strip, node.text().split(BREAK)))) if node else ""
    for blank in "\n\t\r\f\xa0":
        text = text.replace(blank, " ")
    return SPACES.sub(" ", text).replace(BREAK, "\n")


def main_hash(text: str, menu_text: str | None) -> str | None:
    if menu_text:
        text = "\n".join(filterfalse(set(menu_text.split("\n")).__contains__, text.split("\n")))
    return text_hash(text)


def text_hash(text: str) -> str | None:
    return hashlib.sha256(text.encode()).hexdigest()[:32] if text else None
