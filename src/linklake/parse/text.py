"""A page's text as a reader sees it."""

import hashlib
import re
from itertools import filterfalse

from turbohtml import Element

from linklake.parse.document import MAX_TEXT, tidy
from linklake.parse.tree import BREAK

SPACES = re.compile("   *")  # quicker than "  +", which `re` tries at every single space


def text_or_alt(node: Element) -> str | None:
    """A link or a heading that is only an image has its alt."""
    if text := " ".join(node.text.replace(BREAK, " ").split())[:MAX_TEXT]:
        return text
    image = node.select_one("[alt]")
    return tidy(image.attr("alt")) if image else None


def text_of(node: Element | None) -> str:
    """The paragraphs, headings and cells under a node, one a line."""
    text = BREAK.join(filter(None, map(str.strip, node.text.split(BREAK)))) if node else ""
    for blank in "\n\t\r\f\xa0":
        text = text.replace(blank, " ")
    return SPACES.sub(" ", text).replace(BREAK, "\n")


def main_hash(text: str, menu_text: str | None) -> str | None:
    if menu_text:
        text = "\n".join(filterfalse(set(menu_text.split("\n")).__contains__, text.split("\n")))
    return text_hash(text)


def text_hash(text: str) -> str | None:
    return hashlib.sha256(text.encode()).hexdigest()[:32] if text else None
