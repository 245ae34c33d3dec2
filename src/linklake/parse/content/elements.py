"""An element with what it inherits, and the text inside it."""

import re
from typing import NamedTuple

import turbohtml

from linklake.parse.content.looks import BLOCK_STYLE, is_box, is_struck, shown_as
from linklake.parse.tree import BLOCKS, ITEMS, LISTS

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BLOCK_TAGS = frozenset((*BLOCKS, *ITEMS, *LISTS, "body", "tr", "menu")) - {"br"}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
PANEL = re.compile(r"tab-?(?:pane|item)|tabs?_+panel|accordion[-_]*(?:body|content|panel|collapse)", re.I)
CODE, IMAGE = "`", "!"
STYLES = dict.fromkeys(("code", "kbd", "samp", "tt"), CODE) | {"strong": "**", "b": "**", "em": "*", "i": "*"}
STYLES["img"] = IMAGE
STYLE_ORDER = ("", "*", "**", CODE, IMAGE)  # the later wins
LINE_BREAK = "\x00"  # the parser leaves none in a page's text


class Element:
    hints: frozenset[str]  # these three are set for the page's holders alone
    labels: frozenset[str]  # hints from other attributes, which are less sure
    landmark: str  # the tag, or the one that its role stands for

    def __init__(self, node: turbohtml.Element, tag: str, parent: "Element | None") -> None:
        self.node, self.parent, self.classes = node, parent, node.attr("class") or ""
        style = node.attr("style") or ""
        if not (parent and parent.pre):
            tag = shown_as(node, tag, self.classes, style)
        elif "display" in style and BLOCK_STYLE.search(style):  # a line of code
            tag = "div"
        self.tag = tag
        self.hidden = node.attr("hidden") is not None or bool(style and HIDDEN_STYLE.search(style))
        self.hidden = self.hidden and not self.is_panel
        self.start = self.end = 0  # the page's blocks[start:end] lie inside
        self.children: list[Element] = []
        self.holds = tag in BLOCK_TAGS
        # These are inherited.
        self.depth: int = parent.depth + 1 if parent else 0
        self.href: str | None = node.attr("href") if tag == "a" else parent.href if parent else None
        self.pre: Element | None = (parent and parent.pre) or (self if tag == "pre" else None)
        self.script: Element | None = self if tag in ("sub", "sup") else parent and parent.script
        self.box: Element | None = self if is_box(tag, self.classes, style) else parent and parent.box
        self.struck: bool = (parent and parent.struck) or is_struck(node, tag, self.classes, style)
        self.mark: str = parent.mark if parent else ""  # Markdown's, for code, emphasis or an image
        if tag in STYLES:
            self.mark = max(self.mark, STYLES[tag], key=STYLE_ORDER.index)

    def get(self, attribute: str) -> str:
        return self.node.attr(attribute) or ""

    @property
    def is_panel(self) -> bool:
        """Whether a click on a tab or a heading shows it."""
        return self.get("role") == "tabpanel" or self.get("hidden") == "until-found" or bool(PANEL.search(self.classes))


class Run(NamedTuple):
    """Text that no tag interrupts. An image is a space."""

    text: str
    element: Element


def common_ancestor(one: Element, other: Element) -> Element:
    while one is not other:
        if one.depth < other.depth:
            one, other = other, one
        one = one.parent or other
    return one
