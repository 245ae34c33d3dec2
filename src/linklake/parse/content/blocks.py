"""Splits a page into blocks of text: its paragraphs, headings, list items, cells and code."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from linklake.parse import text as visible
from linklake.parse.words import count_words

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BLOCK_TAGS = frozenset((*visible.BLOCKS, *visible.ITEMS, *visible.LISTS, "body", "tr", "menu")) - {"br"}
NO_TEXT = frozenset((
    *visible.UNSEEN, "template", "svg", "select", "datalist", "textarea", "canvas", "audio", "video", "title",
    "annotation", "annotation-xml", "rp", "rt", "img", "input", "meta", "link",
))  # fmt: skip
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
FOR_SCREEN_READERS = re.compile(r"sr-only|visually-?hidden|screen-?reader|material-(?:icons|symbols)", re.I)
LINE_NUMBERS = re.compile(r"(?:^|\s)(?:linenos?|linenodiv|gutter|ln|lnt|line-numbers-rows)(?:\s|$)")
PERMALINK_SIGNS = frozenset(("¶", "#", "§", "🔗", "\u200b", ""))
LINE_BREAK = "\x00"  # the parser leaves none in a page's text


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str | None]
    parent: "Element | None" = None
    depth: int = 0
    hidden: bool = False
    # These are inherited.
    href: str | None = None
    code: bool = False
    strong: bool = False
    emphasis: bool = False
    pre: "Element | None" = None
    # The page's blocks[start:end] lie inside.
    start: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""


class Run(NamedTuple):
    """Text that no tag interrupts."""

    text: str
    element: Element


class Block(NamedTuple):
    text: str
    runs: list[Run]
    element: Element  # the innermost that holds all of the text
    owner: Element  # the innermost of those that starts a new line
    words: int
    link_share: float


class Page(NamedTuple):
    blocks: list[Block]
    elements: list[Element]  # outer before inner


def split_page(body: LexborNode | None) -> Page:
    """Without recursion, since pages nest deeper than Python's stack."""
    splitter = Splitter()
    pending: list[tuple[LexborNode | None, Element]] = []
    node, parent = body.first_child if body else None, splitter.elements[0]
    while node is not None or pending:
        if node is None:
            splitter.close(parent)
            node, parent = pending.pop()
            continue
        if node.is_text_node:
            splitter.add(node.text_content or "", parent)
        elif node.is_element_node and (element := splitter.open(node, parent)):
            pending.append((node.next, parent))
            node, parent = node.first_child, element
            continue
        node = node.next
    splitter.close(parent)
    return Page(splitter.blocks, splitter.elements)


class Splitter:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.elements = [Element("body", {})]
        self.owners = self.elements[:]
        self.runs: list[Run] = []

    def add(self, text: str, element: Element) -> None:
        text = text.replace("\u200b", "").replace("\ufeff", "")
        if self.runs and _are_separate_words(self.runs[-1], text, element):
            self.runs.append(Run(" ", self.owners[-1]))
        if text and (self.runs or element.pre or not text.isspace()):
            self.runs.append(Run(text, element))

    def open(self, node: LexborNode, parent: Element) -> Element | None:
        """None if there is nothing to read inside."""
        tag = node.tag or ""
        if tag == "br":
            self.add("\n" if parent.pre else LINE_BREAK, parent)
        if tag == "br" or tag in NO_TEXT:
            return None
        element = _element(tag, node.attributes, parent)
        if _is_decoration(element, node):
            return None
        if tag in BLOCK_TAGS and parent.pre:
            self._end_line(parent)
        elif tag in BLOCK_TAGS:
            self._end_block()
            self.owners.append(element)
        element.start = len(self.blocks)
        self.elements.append(element)
        parent.children.append(element)
        return element

    def close(self, element: Element) -> None:
        if element is self.owners[-1]:
            self._end_block()
            self.owners.pop()
        elif element.tag in BLOCK_TAGS and element.tag != "td":
            self._end_line(element)
        element.end = max(element.end, len(self.blocks))

    def _end_line(self, element: Element) -> None:
        """Highlighters wrap each line of code in an element."""
        if self.runs and not self.runs[-1].text.endswith("\n"):
            self.runs.append(Run("\n", element))

    def _end_block(self) -> None:
        runs, self.runs, owner = self.runs, [], self.owners[-1]
        written = [run for run in runs if run.text.strip(LINE_BREAK).strip()]
        if not written:
            return
        whole = "".join(run.text for run in runs)
        text = whole.rstrip().lstrip("\n") if owner.pre else tidy_lines(whole)
        if text:
            linked = sum(len(run.text.strip()) for run in written if run.element.href is not None)
            share = linked / sum(len(run.text.strip()) for run in written)
            element = _common_ancestor(written[0].element, written[-1].element)
            words = count_words(" ".join(text.split()) if owner.pre else text)
            self.blocks.append(Block(text, runs, element, owner, words, share))


def tidy_lines(text: str) -> str:
    """White space as a browser shows it."""
    lines = (" ".join(line.split()) for line in text.split(LINE_BREAK))
    return "\n".join(filter(None, lines))


def _element(tag: str, attributes: dict[str, str | None], parent: Element) -> Element:
    element = Element(tag, attributes, parent, parent.depth + 1)
    element.hidden = "hidden" in attributes or bool(HIDDEN_STYLE.search(attributes.get("style") or ""))
    element.href = attributes.get("href") if tag == "a" else parent.href
    element.code = parent.code or tag in ("code", "kbd", "samp", "tt")
    element.strong = parent.strong or tag in ("strong", "b")
    element.emphasis = parent.emphasis or tag in ("em", "i")
    element.pre = parent.pre or (element if tag == "pre" else None)
    return element


def _is_decoration(element: Element, node: LexborNode) -> bool:
    """Line numbers, copy buttons, the sign that links to a heading, and words within a line that are not shown."""
    names = element.get("class")
    if (element.pre or element.tag == "td") and (element.tag == "button" or LINE_NUMBERS.search(names)):
        return True
    if element.tag == "a" and "#" in (element.href or "") and not element.pre:
        return node.text(strip=True) in PERMALINK_SIGNS
    return element.tag in ("span", "i", "a", "label") and (element.hidden or bool(FOR_SCREEN_READERS.search(names)))


def _are_separate_words(before: Run, text: str, element: Element) -> bool:
    """Style sheets set apart neighbours such as <span>Price</span><span>20</span>, which have no space between them."""
    other = before.element
    if element.pre or element.code or element.parent is other or other.parent is element or element is other:
        return False
    last, first = before.text[-1], text[:1]
    if not (last.isalnum() and first.isalnum()) or element.tag in ("sub", "sup") or other.tag in ("sub", "sup"):
        return False
    return element.href != other.href or (first.isupper() and not last.isupper()) or first.isdigit() != last.isdigit()


def _common_ancestor(one: Element, other: Element) -> Element:
    while one is not other:
        if one.depth < other.depth:
            one, other = other, one
        one = one.parent or other
    return one
