"""Chooses the blocks that are a page's main content: by a score for each, and then by the page's structure."""

import itertools
import json
import math
from collections.abc import Collection
from importlib.resources import files

from linklake.parse.content.blocks import HEADINGS, Element, Page
from linklake.parse.content.exclusions import navigation, repeats
from linklake.parse.content.features import Describer, Features, Means
from linklake.parse.content.hints import BOILERPLATE, hints_of, landmark

# A logistic regression. tests/benchmarks/content_weights.py fits it.
WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_text())
MOSTLY = 0.85
FEW_WORDS = 200


def select(describer: Describer, tables: Collection[Element]) -> list[bool]:
    """For each block, whether to keep it."""
    return apply_rules(describer, list(map(probability, describer.describe())), tables)


def probability(features: Features) -> float:
    score = WEIGHTS["bias"] + sum(WEIGHTS.get(name, 0) * value for name, value in features.items())
    return (1 + math.tanh(score / 2)) / 2


def apply_rules(describer: Describer, probabilities: list[float], tables: Collection[Element]) -> list[bool]:
    page, excluded = describer.page, navigation(describer)
    if all(excluded):
        return [True] * len(excluded)
    repeated = repeats(describer, excluded, tables)
    eligible = [value * (not any(flags)) for value, *flags in zip(probabilities, excluded, repeated, strict=True)]
    kept = _most_probable(page, eligible)
    if describer.title is not None:
        kept[describer.title] = not excluded[describer.title]
    for index in _gaps(describer, kept, excluded):
        is_quoted = "hint_quote" in describer.around[page.blocks[index].element].features
        kept[index] = not (excluded[index] or (repeated[index] and is_quoted))
    _keep_tables_whole(page, kept, tables)
    _keep_code_and_headings(page, kept, excluded)
    return kept


def _most_probable(page: Page, probabilities: list[float]) -> list[bool]:
    """Down to the probability at which the expected F1 of the words is highest."""
    ranked = sorted(zip(probabilities, (block.words for block in page.blocks), strict=True), reverse=True)
    expected = sum(value * words for value, words in ranked)
    right = itertools.accumulate(value * words for value, words in ranked)
    taken = itertools.accumulate(words for _, words in ranked)
    _, least = max((r / (t + expected), value) for r, t, (value, _) in zip(right, taken, ranked, strict=True))
    return [value >= least and value > 0 for value in probabilities]


def _gaps(describer: Describer, kept: list[bool], excluded: list[bool]) -> list[int]:
    """The other blocks of each element that is mostly content, unless they are named as something else."""
    blocks = describer.blocks
    chosen, menus = Means(blocks, kept), Means(blocks, excluded)
    places = [index for index, keep in enumerate(kept) if keep] or [0]
    is_short = describer.offsets[-1] - menus.sums[-1] < FEW_WORDS  # so it has little besides its content
    reach: dict[Element | None, range] = {None: range(0)}
    for element in describer.page.elements:
        start, end = element.start, element.end
        reach[element] = range(0) if _is_set_apart(element, describer.title) else reach[element.parent]
        is_main = landmark(element) in ("main", "article") or (element.tag == "body" and not describer.mains)
        if chosen.over(start, end) > MOSTLY or (is_short and is_main):
            # One that also holds menus may begin or end with other things that are not content.
            is_mixed = not is_short and (element.parent is None or menus.over(start, end) > 0)
            is_mixed = is_mixed and (describer.title is None or blocks[describer.title].owner.parent is not element)
            reach[element] = range(places[0], places[-1]) if is_mixed else range(start, end)
    return [index for index, block in enumerate(blocks) if not kept[index] and index in reach[block.element]]


def _is_set_apart(element: Element, title: int | None) -> bool:
    if title is not None and element.start <= title < element.end:
        return False
    return element.hidden or element.tag == "noscript" or not hints_of(element).isdisjoint(BOILERPLATE)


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
