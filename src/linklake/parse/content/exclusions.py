"""Blocks that are left out whatever their score."""

from collections.abc import Iterable

from linklake.parse.content.blocks import HEADINGS, Element
from linklake.parse.content.features import THREADS, Describer
from linklake.parse.content.hints import hints_of, landmark

LONG_BLOCK = 8  # words
ARTICLE_WORDS = 150
HAVE_OWN_FOOTER = ("blockquote", "figure")


def navigation(describer: Describer) -> list[bool]:
    """For each block, whether it is in a menu, a dialog, a button, or the site's header, footer or sidebar."""
    found = [False] * len(describer.blocks)
    pending = describer.page.elements[:1]
    while pending:
        element = pending.pop()
        start, end = element.start, element.end
        if start == end or element.tag in HAVE_OWN_FOOTER:
            continue
        if not _holds_main(element, describer) and (_is_marked(element) or _is_named(element, describer)):
            found[start:end] = [True] * (end - start)
        else:
            pending += element.children
    return found


def _holds_main(element: Element, describer: Describer) -> bool:
    """As where an end tag is missing."""
    return any(element.start <= main.start < element.end and element.depth <= main.depth for main in describer.mains)


def _is_marked(element: Element) -> bool:
    if element.tag == "button":  # one that opens a section is that section's heading
        return "aria-expanded" not in element.attributes and (element.parent or element).tag not in HEADINGS
    return landmark(element) in ("nav", "footer", "dialog")


def _is_named(element: Element, describer: Describer) -> bool:
    """A name alone is not enough: a restaurant has a menu, and a wrapper may be called "above-footer"."""
    start, end, hints = element.start, element.end, hints_of(element)
    if not hints or (describer.title is not None and start <= describer.title < end):
        return False
    links, prose, prices = (describer.means[name].over(start, end) for name in ("links", "prose", "prices"))
    if "menu" in hints or "footer" in hints:
        is_last = describer.share(end, len(describer.blocks)) < 0.1 and describer.share(start, end) < 0.7
        return (links > 0.1 and prose < 0.3 and not prices) or ("footer" in hints and is_last)
    if "comment" in hints and _follows_article(element, describer):
        return True
    if describer.mains and not any(main.start <= start < main.end for main in describer.mains):
        has_content = any(describer.share(main.start, main.end) > 0.1 for main in describer.mains)
        return has_content and (landmark(element) in ("aside", "header") or "popup" in hints)
    has_heading = any(block.owner.tag in HEADINGS for block in describer.blocks[start : min(end, start + 5)])
    return "header" in hints and start == 0 and not (prose or has_heading)


def _follows_article(element: Element, describer: Describer) -> bool:
    """Whether comments are those of an article's readers, and not the replies that make up a thread."""
    if describer.title is None or describer.stated.types & THREADS:
        return False
    title, extracted = describer.blocks[describer.title], describer.means["extracted"]
    if "in_article" not in describer.around[title.owner].features and "article" not in describer.stated.types:
        return False
    return extracted.sums[element.start] > ARTICLE_WORDS and extracted.before(element.start) > 0.95


def repeats(describer: Describer, skipped: list[bool], tables: Iterable[Element]) -> list[bool]:
    """For each block, whether it is a second copy in other markup: a quoted post, or a layout for small screens."""
    in_table = {index for table in tables for index in range(table.start, table.end)}
    found = [False] * len(skipped)
    first_path: dict[str, int] = {}
    for index, block in enumerate(describer.blocks):
        if block.words >= LONG_BLOCK and not (skipped[index] or block.owner.pre or index in in_table):
            path = describer.around[block.owner].path
            found[index] = first_path.setdefault(block.text, path) != path
    return found
