"""The part of a page where its author and date are written."""

from linklake.parse.content.blocks import Page
from linklake.parse.content.elements import HEADINGS, Element

BEFORE, AFTER = 6, 14  # blocks


def byline_range(page: Page, kept: list[bool]) -> range:
    """From just above the title to a little way into the first section. Names and dates elsewhere are others'."""
    chosen = [index for index, keep in enumerate(kept) if keep]
    if not chosen:
        return range(0)
    title = next((index for index in chosen if page.blocks[index].owner.tag == "h1"), chosen[0])
    prose = next((index for index in chosen if index >= title and page.blocks[index].words >= 25), title)
    end = min(comments_start(page, kept), max(title + AFTER, min(prose + 2, title + 4 * AFTER)))
    headings = (index for index in range(prose + 1, min(end, len(kept))) if page.blocks[index].owner.tag in HEADINGS)
    end = next(headings, end) if prose > title else end
    return range(max(0, title - BEFORE), end)


def comments_start(page: Page, kept: list[bool]) -> int:
    """The first block of the readers' comments. They follow some prose, unlike the first post of a thread."""
    blocks = page.blocks
    texts = (n for n, keep in enumerate(kept) if keep and blocks[n].words >= 8 and blocks[n].owner.tag not in HEADINGS)
    first = next(texts, len(blocks))
    comments = (each for each in page.holders if each.start > first and each.end - each.start > 1 and _is_comment(each))
    return next((each.start for each in comments), len(blocks))


def _is_comment(element: Element) -> bool:
    return "comment" in element.hints or "comment" in f"{element.get('itemprop')} {element.get('itemtype')}".lower()
