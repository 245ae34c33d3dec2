"""Describes each block by numbers near 0 to 1: its shape, the elements around it, its neighbours and the page."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from linklake.parse.content.blocks import HEADINGS, Block, Element, Page
from linklake.parse.content.hints import hints_in, hints_of, landmark
from linklake.parse.content.overlap import Overlap, words_of
from linklake.parse.content.statements import Statements

Features = dict[str, float]

CONTAINERS = ("nav", "footer", "header", "aside", "main", "article", "form", "table", "li", "noscript", "a")
SENTENCE_ENDS = tuple('.!?:。！？।؟"”)')
PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?[€£¥₹]")
GROUP_SIZES = (30, 120, 500)  # words
PROSE_WORDS = 12
SHORT_PAGE = 500  # words; few pages that the weights were fitted on are shorter
THREADS = frozenset(("discussionforumposting", "qapage"))  # where replies are content


class Means:
    """Of one value, over any stretch of blocks, weighted by their words."""

    def __init__(self, blocks: list[Block], values: Iterable[float]) -> None:
        self.values = list(values)
        self.words = [0, *itertools.accumulate(block.words for block in blocks)]
        self.sums = [0, *itertools.accumulate(b.words * value for b, value in zip(blocks, self.values, strict=True))]

    def over(self, start: int, end: int) -> float:
        return (self.sums[end] - self.sums[start]) / (self.words[end] - self.words[start] or 1)

    def before(self, index: int) -> float:
        """The share of the page's total that comes before a block."""
        return self.sums[index] / (self.sums[-1] or 1)


class Surroundings(NamedTuple):
    """What an element passes on to all inside it."""

    features: Features
    groups: tuple[Element, ...]  # the innermost element of each of GROUP_SIZES
    with_title: Element  # the innermost that also holds the page's title
    path: int  # the same for elements with the same tags and classes above them


class Describer:
    def __init__(self, page: Page, extracted: str, stated: Statements) -> None:
        """`extracted` is the text that trafilatura finds."""
        self.page, self.blocks, self.stated = page, page.blocks, stated
        self.words = [words_of(block.text) for block in page.blocks]
        topic = {word for word in words_of(f"{stated.title} {stated.description}") if len(word) > 3}
        self.means = {
            "extracted": Means(self.blocks, map(Overlap(extracted).share, self.words)),
            "links": Means(self.blocks, (block.link_share for block in self.blocks)),
            "prose": Means(self.blocks, (b.words >= PROSE_WORDS and b.link_share < 0.5 for b in self.blocks)),
            "topic": Means(self.blocks, (sum(map(topic.__contains__, each)) / (len(each) or 1) for each in self.words)),
            "described": Means(self.blocks, map(Overlap(stated.description).share, self.words)),
            "prices": Means(self.blocks, (bool(PRICE.search(block.text)) for block in self.blocks)),
        }
        self.offsets = self.means["links"].words
        self.mains = [element for element in page.elements if landmark(element) == "main"][:5]
        self.title = self._title()
        self.around = self._surroundings()

    def describe(self) -> Iterator[Features]:
        whole, alike, copies = self._whole_page(), self._alike(), Counter(block.text for block in self.blocks)
        section: Features = {}
        for index, block in enumerate(self.blocks):
            around = self.around[block.element]
            if block.owner.tag in HEADINGS:
                section = self._section(index)
            yield {
                **whole,
                **around.features,
                **section,
                **alike[self.around[block.owner].path],
                **self._shape(index),
                **self._place(index),
                "copies": _scaled(copies[block.text]),
            }

    def share(self, start: int, end: int) -> float:
        """Of the page's words."""
        return (self.offsets[end] - self.offsets[start]) / self.offsets[-1]

    def _title(self) -> int | None:
        """The h1 that is most like the title."""
        title = set(words_of(self.stated.title))
        found = (index for index, block in enumerate(self.blocks) if block.owner.tag == "h1")
        return max(found, key=lambda index: len(title.intersection(self.words[index])), default=None)

    def _surroundings(self) -> dict[Element | None, Surroundings]:
        body = self.page.elements[0]
        around: dict[Element | None, Surroundings] = {None: Surroundings({}, (body,) * len(GROUP_SIZES), body, 0)}
        paths: dict[Hashable, int] = {}
        for element in self.page.elements:
            outer, start, end = around[element.parent], element.start, element.end
            size = self.offsets[end] - self.offsets[start] if end - start > 1 else 0
            own = self._named(element)
            around[element] = Surroundings(
                outer.features | own if own else outer.features,
                tuple(element if size >= n else group for n, group in zip(GROUP_SIZES, outer.groups, strict=True)),
                element if self.title is not None and start <= self.title < end else outer.with_title,
                paths.setdefault((outer.path, element.tag, *element.get("class").split()[:1]), len(paths) + 1),
            )
        return around

    def _named(self, element: Element) -> Features:
        """A name counts for less on an element that holds most of the page, such as <div class="has-sidebar">."""
        hints = hints_of(element) - ({"comment"} if self.stated.types & THREADS else set())
        names = [f"hint_{hint}" for hint in sorted(hints)]
        if (tag := landmark(element)) in CONTAINERS:
            names.append(f"in_{tag}")
        if element.hidden or element.get("aria-hidden") == "true":
            names.append("hidden")
        strength = min(1, max(0, 3 * (0.9 - self.share(element.start, element.end))))
        return dict.fromkeys(names, strength)

    def _whole_page(self) -> Features:
        return {
            **{f"page_{name}": means.over(0, len(self.blocks)) for name, means in self.means.items()},
            "page_words": _scaled(max(self.offsets[-1], SHORT_PAGE)),
            "page_extracted_words": _scaled(max(self.means["extracted"].sums[-1], SHORT_PAGE / 4)),
            "page_has_main": bool(self.mains),
            "page_article": any(name.endswith(("article", "blogposting")) for name in self.stated.types),
            "page_product": any("product" in name for name in self.stated.types),
        }

    def _alike(self) -> dict[int, Features]:
        """Blocks with one path, such as all the posts of a thread, tend to be content together or not at all."""
        members: dict[int, list[tuple[int, float]]] = {}
        for block, extracted in zip(self.blocks, self.means["extracted"].values, strict=True):
            members.setdefault(self.around[block.owner].path, []).append((block.words, extracted))
        return {
            path: {
                "alike": _scaled(len(pairs)),
                "alike_share": math.sqrt((words := sum(size for size, _ in pairs)) / self.offsets[-1]),
                "alike_words": _scaled(words / len(pairs)),
                "alike_extracted": sum(size * extracted for size, extracted in pairs) / (words or 1),
            }
            for path, pairs in members.items()
        }

    def _section(self, heading: int) -> Features:
        block = self.blocks[heading]
        return {
            **{f"heading_{name}": self.means[name].values[heading] for name in ("topic", "extracted", "links")},
            "heading_boilerplate": block.words <= 6
            and not hints_in(block.text).isdisjoint(("related", "comment", "review", "promotion")),
        }

    def _shape(self, index: int) -> Features:
        block = self.blocks[index]
        return {
            **{name: means.values[index] for name, means in self.means.items()},
            "words": _scaled(block.words),
            "heading": block.owner.tag in HEADINGS,
            "paragraph": block.owner.tag == "p",
            "division": block.owner.tag == "div",
            "sentence": block.text.endswith(SENTENCE_ENDS),
            "cut_off": block.text.endswith(("...", "…", "…]")),
        }

    def _place(self, index: int) -> Features:
        around = self.around[self.blocks[index].owner]
        stretches = {
            "before": (max(0, index - 3), index),
            "after": (index + 1, min(len(self.blocks), index + 4)),
            "near": (max(0, index - 10), min(len(self.blocks), index + 11)),
            "with_title": (around.with_title.start, around.with_title.end),
            **{f"group{n}": (group.start, group.end) for n, group in zip(GROUP_SIZES, around.groups, strict=True)},
        }
        features = {
            "position": self.share(0, index),
            "extracted_so_far": self.means["extracted"].before(index),
            "prose_so_far": self.means["prose"].before(index),
            "above_title": self.title is not None and index < self.title,
            "past_title": 0 if self.title is None else max(0, self.share(self.title, index)),
        }
        for place, (start, end) in stretches.items():
            features[f"{place}_share"] = self.share(start, end)
            for name in ("extracted", "links", "prose", "topic"):
                features[f"{place}_{name}"] = self.means[name].over(start, end)
        return features


def _scaled(count: float) -> float:
    """Bounded, so that a page far larger than any that the weights were fitted on is not scored by its size."""
    return math.log1p(min(count, 10_000)) / 4
