"""The part of a page where its author and date are written."""

from linklake.parse.content.blocks import Page

BEFORE, AFTER = 6, 14  # blocks


def byline_range(page: Page, kept: list[bool]) -> range:
    """From just above the title to a little way into the content. Names and dates elsewhere are other pages'."""
    chosen = [index for index, keep in enumerate(kept) if keep]
    if not chosen:
        return range(0)
    title = next((index for index in chosen if page.blocks[index].owner.tag == "h1"), chosen[0])
    prose = next((index for index in chosen if index >= title and page.blocks[index].words >= 25), title)
    return range(max(0, title - BEFORE), min(len(kept), max(title + AFTER, min(prose + 2, title + 4 * AFTER))))
