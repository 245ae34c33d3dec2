"""Blocks that are left out whatever their score."""

from collections.abc import Iterable

import numpy as np

from linklake.parse.content.consent import notices
from linklake.parse.content.elements import HEADINGS, Element
from linklake.parse.content.features import Describer, Values

LONG_BLOCK = 8  # words
ARTICLE_WORDS = 150
HAVE_OWN_FOOTER = ("blockquote", "figure")


def navigation(describer: Describer) -> list[bool]:
    """Whether each block is in a menu, a dialog, a notice, a button, a reader's comment or the site's frame."""
    found = [False] * len(describer.blocks)
    pending = describer.page.holders[:1]
    while pending:
        element = pending.pop()
        start, end = element.start, element.end
        if start == end or not element.holds or element.tag in HAVE_OWN_FOOTER:
            continue
        if not _holds_main(element, describer) and (_is_marked(element) or _is_named(element, describer)):
            found[start:end] = [True] * (end - start)
        else:
            pending += element.children
    for element in (*notices(describer.page, describer.title), *_comments(describer)):
        if not _holds_main(element, describer):
            found[element.start : element.end] = [True] * (element.end - element.start)
    return found


def _holds_main(element: Element, describer: Describer) -> bool:
    """As where an end tag is missing."""
    return any(element.start <= main.start < element.end and element.depth <= main.depth for main in describer.mains)


def _is_marked(element: Element) -> bool:
    if element.tag == "button":  # one that opens a section is that section's heading
        return "aria-expanded" not in element.node.attrs and (element.parent or element).tag not in HEADINGS
    return element.landmark in ("nav", "footer", "dialog")


def _is_named(element: Element, describer: Describer) -> bool:
    """A name alone is not enough: a restaurant has a menu, and a wrapper may be called "above-footer"."""
    start, end, hints = element.start, element.end, element.hints
    if not hints or (describer.title is not None and start <= describer.title < end):
        return False
    links, prose, prices = (describer.means[name].over(start, end) for name in ("links", "prose", "prices"))
    if "menu" in hints or "footer" in hints:
        is_last = describer.share(end, len(describer.blocks)) < 0.1 and describer.share(start, end) < 0.7
        return (links > 0.1 and prose < 0.3 and not prices) or ("footer" in hints and is_last)
    if describer.mains and not any(main.start <= start < main.end for main in describer.mains):
        has_content = any(main.start < main.end for main in describer.mains)
        return has_content and (element.landmark in ("aside", "header") or "popup" in hints)
    has_heading = any(block.owner.tag in HEADINGS for block in describer.blocks[start : min(end, start + 5)])
    return "header" in hints and start == 0 and not (prose or has_heading)


def _comments(describer: Describer) -> list[Element]:
    """Those of an article's readers. A page of no known kind may be a thread, so it needs a longer text above them."""
    title, prose = describer.title or 0, describer.means["prose"].sums
    named = [each for each in describer.page.holders if "comment" in each.hints and title < each.start and not each.pre]
    first = next((each for each in named if prose[each.end] > prose[each.start]), None)
    if first is None or describer.kind == "thread":
        return []
    return named if prose[first.start] - prose[title] > ARTICLE_WORDS * (2 if describer.kind == "other" else 1) else []


def repeats(describer: Describer, chances: Values, tables: Iterable[Element]) -> list[bool]:
    """For each block, whether a copy of it is more likely content: beside a quoted post, or a layout for phones."""
    in_table = {index for table in tables for index in range(table.start, table.end)}
    found = [False] * len(chances)
    best: dict[str, int] = {}
    for index in np.argsort(-chances, kind="stable").tolist():
        block = describer.blocks[index]
        if block.words >= LONG_BLOCK and not (block.owner.pre or index in in_table):
            found[index] = best.setdefault(block.text, index) != index
    return found
