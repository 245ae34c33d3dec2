"""Chooses the blocks that are a page's main content: by a score for each, and then by the page's structure."""

from collections.abc import Collection

import numpy as np

from linklake.parse.content.blocks import Page
from linklake.parse.content.elements import HEADINGS, Element
from linklake.parse.content.exclusions import navigation, repeats
from linklake.parse.content.features import Describer, Means, Values, ends_of
from linklake.parse.content.hints import BOILERPLATE
from linklake.parse.content.model import fitted
from linklake.parse.content.structure import describe_structure

MOSTLY = 0.85
FEW_WORDS = 200
# Beside content, a block needs this chance. Between content, it does only if it has links as a teaser has.
AMONG_CONTENT, IN_ARTICLE = 0.15, 0.4
TEASER_LINKS = 0.3
CAPTION_WORDS = 80
PRICE_REACH, PRICE_WORDS = 25, 15  # blocks below the title, and words


def select(describer: Describer, tables: Collection[Element]) -> list[bool]:
    """For each block, whether to keep it."""
    page, excluded = describer.page, navigation(describer)
    if all(excluded):
        return [True] * len(excluded)
    features = describer.describe() | describe_structure(describer, excluded)
    chances = fitted().probabilities(features, wanted=np.logical_not(excluded))
    repeated = repeats(describer, chances, tables)
    kept = _most_probable(describer.sizes, chances * np.logical_not(repeated))
    if describer.title is not None:
        kept[describer.title] = not excluded[describer.title]
    is_short = describer.sizes @ np.logical_not(excluded) < FEW_WORDS  # so it has little besides its content
    least = IN_ARTICLE if describer.kind == "article" else 0 if is_short else AMONG_CONTENT
    chosen = np.flatnonzero(kept).tolist() or [0]
    for index in _gaps(describer, kept, excluded, is_short):
        is_plain = chosen[0] < index < chosen[-1] and page.blocks[index].link_share < TEASER_LINKS
        is_quoted = "hint_quote" in describer.around[page.blocks[index].element].features
        kept[index] = chances[index] > (0 if is_plain else least) and not (repeated[index] and is_quoted)
    _keep_price(describer, kept, excluded)
    _drop_captions(describer, kept)
    _keep_all_panels(page, kept, excluded)
    _keep_tables_whole(page, kept, tables)
    _keep_code_and_headings(page, kept, excluded)
    return kept


def _most_probable(sizes: Values, chances: Values) -> list[bool]:
    """Down to the probability at which the expected F1 of the words is highest."""
    order = np.argsort(-chances)
    right, taken = np.cumsum((chances * sizes)[order]), np.cumsum(sizes[order])
    least = chances[order[np.argmax(right / (taken + right[-1]))]]
    return list(map(bool, (chances >= least) & (chances > 0)))


def _gaps(describer: Describer, kept: list[bool], excluded: list[bool], is_short: bool) -> list[int]:
    """The other blocks of each element that is mostly content, unless they are named as something else."""
    blocks = describer.blocks
    chosen, menus = Means(describer.offsets, kept), Means(describer.offsets, excluded)
    places = [index for index, keep in enumerate(kept) if keep] or [0]
    reach: dict[Element | None, range] = {None: range(0)}
    holders = describer.page.holders
    for element, share in zip(holders, chosen.over(*ends_of(holders)).tolist(), strict=True):
        start, end = element.start, element.end
        reach[element] = range(0) if _is_set_apart(element, describer.title) else reach[element.parent]
        is_main = element.landmark in ("main", "article") or (element.tag == "body" and not describer.mains)
        if share > MOSTLY or (is_short and is_main):
            # One that also holds menus may begin or end with other things that are not content.
            is_mixed = not is_short and (element.parent is None or menus.sums[end] > menus.sums[start])
            is_mixed = is_mixed and (describer.title is None or blocks[describer.title].owner.parent is not element)
            reach[element] = range(places[0], places[-1]) if is_mixed else range(start, end)
    return [index for index, block in enumerate(blocks) if not kept[index] and index in reach[block.element]]


def _is_set_apart(element: Element, title: int | None) -> bool:
    if title is not None and element.start <= title < element.end:
        return False
    return element.hidden or element.tag == "noscript" or not element.hints.isdisjoint(BOILERPLATE)


def _keep_price(describer: Describer, kept: list[bool], excluded: list[bool]) -> None:
    """The first below a product's name, with any right after it, such as a reduced one."""
    if describer.title is None or describer.kind not in ("product", "other"):
        return
    below = range(describer.title + 1, min(len(kept), describer.title + PRICE_REACH))
    prices = [index for index in below if not excluded[index] and _is_price(describer, index)]
    for step, index in enumerate(prices):
        kept[index] = kept[index] or index == prices[0] + step


def _is_price(describer: Describer, index: int) -> bool:
    block = describer.blocks[index]
    if block.words > PRICE_WORDS or block.link_share > 0.5:
        return False
    is_named = "hint_price" in describer.around[block.element].features and any(map(str.isdigit, block.text))
    return is_named or bool(describer.means["prices"].values[index])


def _drop_captions(describer: Describer, kept: list[bool]) -> None:
    """Of an article's pictures, where they interrupt the text. Elsewhere they are often the content."""
    if describer.kind != "article":
        return
    for element in describer.page.holders:
        start, end = element.start, element.end
        is_caption = "caption" in element.hints and element.tag != "caption"
        if (
            is_caption
            and describer.sizes[start:end].sum() <= CAPTION_WORDS
            and describer.title not in range(start, end)
        ):
            kept[start:end] = [False] * (end - start)


def _keep_all_panels(page: Page, kept: list[bool], excluded: list[bool]) -> None:
    """The tabs beside one that is content, unless they are named as something else, such as reviews."""
    panels = [each for each in page.holders if each.start < each.end and each.is_panel]
    chosen = {each.parent for each in panels if sum(kept[each.start : each.end]) > (each.end - each.start) / 2}
    for panel in panels:
        if panel.parent in chosen and panel.hints.isdisjoint(BOILERPLATE):
            kept[panel.start : panel.end] = [not each for each in excluded[panel.start : panel.end]]


def _keep_tables_whole(page: Page, kept: list[bool], tables: Collection[Element]) -> None:
    for table in tables:
        inside = range(table.start, table.end)
        chosen = sum(page.blocks[index].words for index in inside if kept[index])
        keep = chosen > 0.3 * sum(page.blocks[index].words for index in inside)
        kept[table.start : table.end] = [keep] * len(inside)


def _keep_code_and_headings(page: Page, kept: list[bool], excluded: list[bool]) -> None:
    """Code right below content, and headings right above it."""
    for index in range(1, len(kept)):
        if page.blocks[index].owner.pre and kept[index - 1] and not excluded[index]:
            kept[index] = True
    for index in reversed(range(len(kept) - 1)):
        if page.blocks[index].owner.tag in HEADINGS and kept[index + 1] and not excluded[index]:
            kept[index] = True
