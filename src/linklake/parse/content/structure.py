"""Describes each block by where it stands once the menus are left out: among prose, in a row of cards, or apart."""

from collections import Counter

import numpy as np

from linklake.parse.content.elements import HEADINGS, Element
from linklake.parse.content.features import Describer, Features, Values, ends_of, running_sums

MIN_CARDS = 3
NO_TITLE = -10_000


def describe_structure(describer: Describer, excluded: list[bool]) -> Features:
    words = describer.sizes * np.logical_not(excluded)
    return _among_prose(describer, words) | _in_cards(describer, words) | _from_title(describer, words)


def _among_prose(describer: Describer, words: Values) -> Features:
    """An article's paragraphs are mostly the children of one element."""
    holders, blocks, offsets = describer.page.holders, describer.blocks, describer.offsets
    numbers = {element: number for number, element in enumerate(holders)}
    starts, ends = ends_of(holders)
    wider, levels = [0] * len(holders), [0] * len(holders)  # by the elements that hold more blocks
    for number, element in enumerate(holders[1:], 1):
        parent = numbers[element.parent or element]
        only_wraps = holders[parent].end - holders[parent].start == element.end - element.start
        wider[number], levels[number] = wider[parent] if only_wraps else parent, levels[parent] + (not only_wraps)
    owners, up = np.array([numbers[block.owner] for block in blocks]), np.array(wider)
    first = np.where(ends[owners] - starts[owners] > 1, owners, up[owners])
    prose, level = describer.means["prose"].values * words, np.array(levels)[owners]
    sums, total = running_sums(prose), max(prose.sum(), 1)
    of_children = np.bincount(first, prose)
    best, paths = of_children.argmax(), np.array([describer.around[block.owner].path for block in blocks])
    features: Features = {
        "level": level - prose @ level / total,
        "siblings_prose": of_children[first] / total,
        "siblings_of_best": of_children[first] / max(of_children[best], 1),
        "from_best": offsets[:-1] - np.clip(offsets[:-1], offsets[starts[best]], offsets[ends[best]]),
        "alike_of_prose": np.bincount(paths, prose)[paths] / total,
        "page_best": of_children[best] / total,
        "page_prose_words": total,
        "best_words": of_children[best],
        "past_best": (np.arange(len(blocks)) >= ends[best]) * 1 - (np.arange(len(blocks)) < starts[best]),
    }
    for name, element in {"parent": first, "grandparent": up[first], "ancestor": up[up[first]]}.items():
        start, end = starts[element], ends[element]
        features[f"{name}_links"] = describer.means["links"].over(start, end)
        features[f"{name}_of_prose"] = (sums[end] - sums[start]) / total
        features[f"{name}_position"] = (np.arange(len(blocks)) - start) / (end - start)
    return features


def _in_cards(describer: Describer, words: Values) -> Features:
    """Cards are siblings of one form, such as teasers, products or posts."""
    holders, offsets = describer.page.holders, describer.offsets
    forms = {each: (each.parent, describer.around[each].path) for each in holders if each.end - each.start > 1}
    counts = Counter(forms.values())
    card_of: dict[Element | None, Element] = {None: holders[0]}
    for element in holders:
        is_card = element in forms and counts[forms[element]] >= MIN_CARDS
        card_of[element] = element if is_card else card_of[element.parent]
    cards = [card_of[block.owner] for block in describer.blocks]
    count = np.array([counts[forms[card]] if card.parent else 0 for card in cards])
    (start, end), (row_start, row_end) = ends_of(cards), ends_of([card.parent or card for card in cards])
    inside = count > 0
    return {
        "cards": count,
        "cards_share": inside * (offsets[row_end] - offsets[row_start]) / offsets[-1],
        "card_words": inside * (offsets[end] - offsets[start]),
        "card_links": inside * describer.means["links"].over(start, end),
        "card_has_price": inside * (describer.means["prices"].over(start, end) > 0),
        "page_cards": inside @ words / max(words.sum(), 1),
        "page_own_words": words.sum(),
        "page_own_prices": describer.means["prices"].values @ (words > 0),
    }


def _from_title(describer: Describer, words: Values) -> Features:
    title, offsets = describer.title, running_sums(words)
    headings = np.cumsum([block.owner.tag in HEADINGS for block in describer.blocks])
    return {
        "own_position": offsets[:-1] / max(offsets[-1], 1),
        "words_from_title": NO_TITLE if title is None else offsets[:-1] - offsets[title],
        "blocks_from_title": NO_TITLE if title is None else np.arange(len(words)) - title,
        "headings_from_title": headings - headings[title or 0],
    }
