"""Describes each block by numbers: its shape, the elements around it, its neighbours and the page."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linklake.parse.content.blocks import Page
from linklake.parse.content.elements import HEADINGS, Element
from linklake.parse.content.hints import BOILERPLATE, OTHER, hints_in
from linklake.parse.content.kinds import kind_of
from linklake.parse.content.overlap import Overlap, words_of
from linklake.parse.content.statements import Statements

Values = NDArray[Any]  # one for each block
Features = dict[str, Values | float]

CONTAINERS = ("nav", "footer", "header", "aside", "main", "article", "form", "table", "li", "noscript", "a")
INHERITED = ("hidden", *(f"hint_{hint}" for hint in BOILERPLATE | OTHER), *(f"in_{tag}" for tag in CONTAINERS))
AFTER_CONTENT = frozenset(("related", "comment", "review", "promotion"))
SENTENCE_ENDS = tuple('.!?:。！？।؟"”)')
PRICE = re.compile(r"[$€£¥₹](?:\s?\d|(?<=\d[€£¥₹])|(?<=\d\s[€£¥₹]))")
GROUP_SIZES = (30, 120, 500)  # words
PROSE_WORDS = 12


class Means:
    """Of one value, over any stretches of blocks, weighted by their words."""

    def __init__(self, offsets: Values, values: Iterable[float]) -> None:
        """`offsets` are the words before each block, and in all."""
        self.offsets, self.values = offsets, np.fromiter(values, float)
        self.sums = running_sums(np.diff(offsets) * self.values)

    def over(self, start: Values | int, end: Values | int) -> Any:
        return (self.sums[end] - self.sums[start]) / np.maximum(self.offsets[end] - self.offsets[start], 1)

    def before(self, index: Values | int) -> Any:
        """The share of the page's total that comes before a block."""
        return self.sums[index] / (self.sums[-1] or 1)


class Surroundings(NamedTuple):
    """What an element passes on to all inside it."""

    features: dict[str, float]  # of INHERITED
    groups: tuple[Element, ...]  # the innermost element of each of GROUP_SIZES
    with_title: Element  # the innermost that also holds the page's title
    path: int  # the same for elements with the same tags and classes above them


class Describer:
    def __init__(self, page: Page, stated: Statements) -> None:
        self.page, self.blocks, self.stated = page, page.blocks, stated
        self.kind = kind_of(page, stated)
        self.words = [words_of(block.text) for block in page.blocks]
        self.sizes = np.array([block.words for block in page.blocks])
        self.offsets = running_sums(self.sizes)
        self._offsets: list[int] = self.offsets.tolist()  # quicker to read one at a time
        topic = {word for word in words_of(f"{stated.title} {stated.description}") if len(word) > 3}
        values: dict[str, Iterable[float]] = {
            "extracted": (index in page.densest for index in range(len(self.blocks))),
            "links": (block.link_share for block in self.blocks),
            "prose": (block.words >= PROSE_WORDS and block.link_share < 0.5 for block in self.blocks),
            "topic": (sum(map(topic.__contains__, each)) / (len(each) or 1) for each in self.words),
            "described": map(Overlap(stated.description).share, self.words),
            "prices": (bool(PRICE.search(block.text)) for block in self.blocks),
        }
        self.means = {name: Means(self.offsets, each) for name, each in values.items()}
        self.mains = [element for element in page.holders if element.landmark == "main"][:5]
        self.title = self._title()
        self.around = self._surroundings()

    def describe(self) -> Features:
        return self._whole_page() | self._inherited() | self._section() | self._alike() | self._shape() | self._place()

    def share(self, start: int, end: int) -> float:
        """Of the page's words."""
        return (self._offsets[end] - self._offsets[start]) / self._offsets[-1]

    def _title(self) -> int | None:
        """The h1 that is most like the title."""
        title = set(words_of(self.stated.title))
        found = (index for index, block in enumerate(self.blocks) if block.owner.tag == "h1")
        return max(found, key=lambda index: len(title.intersection(self.words[index])), default=None)

    def _surroundings(self) -> dict[Element | None, Surroundings]:
        body = self.page.holders[0]
        around: dict[Element | None, Surroundings] = {None: Surroundings({}, (body,) * len(GROUP_SIZES), body, 0)}
        paths: dict[Hashable, int] = {}
        for element in self.page.holders:
            (features, groups, with_title, path), start, end = around[element.parent], element.start, element.end
            if end - start > 1 and (size := self._offsets[end] - self._offsets[start]) >= GROUP_SIZES[0]:
                groups = tuple(element if size >= n else group for n, group in zip(GROUP_SIZES, groups, strict=True))
            around[element] = Surroundings(
                features | own if (own := self._named(element)) else features,
                groups,
                element if self.title is not None and start <= self.title < end else with_title,
                paths.setdefault((path, element.tag, *element.classes.split()[:1]), len(paths) + 1),
            )
        return around

    def _named(self, element: Element) -> dict[str, float] | None:
        """A name counts for less on an element that holds most of the page, such as <div class="has-sidebar">."""
        names = [
            f"hint_{hint}" for hint in element.hints | element.labels if hint != "comment" or self.kind != "thread"
        ]
        if element.landmark in CONTAINERS:
            names.append(f"in_{element.landmark}")
        if element.hidden or element.node.attr("aria-hidden") == "true":
            names.append("hidden")
        if not names:
            return None
        return dict.fromkeys(names, min(1, max(0, 3 * (0.9 - self.share(element.start, element.end)))))

    def _inherited(self) -> Features:
        columns = {name: np.zeros(len(self.blocks)) for name in INHERITED}
        for index, block in enumerate(self.blocks):
            for name, value in self.around[block.element].features.items():
                columns[name][index] = value
        return dict(columns)

    def _whole_page(self) -> Features:
        return {
            **{f"page_{name}": means.over(0, len(self.blocks)) for name, means in self.means.items()},
            "page_words": self.offsets[-1],
            "page_extracted_words": self.means["extracted"].sums[-1],
            "page_has_main": bool(self.mains),
            **{f"page_is_{kind}": self.kind == kind for kind in ("article", "listing", "product", "thread")},
        }

    def _alike(self) -> Features:
        """Blocks with one path, such as all the posts of a thread, tend to be content together or not at all."""
        paths = np.array([self.around[block.owner].path for block in self.blocks])
        count, words = np.bincount(paths)[paths], np.bincount(paths, self.sizes)[paths]
        return {
            "alike": count,
            "alike_share": np.sqrt(words / self.offsets[-1]),
            "alike_words": words / count,
            **{
                f"alike_{name}": np.bincount(paths, self.sizes * self.means[name].values)[paths] / np.maximum(words, 1)
                for name in ("extracted", "links", "prose")
            },
        }

    def _section(self) -> Features:
        """Of the last heading before each block."""
        places = [index if block.owner.tag in HEADINGS else -1 for index, block in enumerate(self.blocks)]
        is_boilerplate = np.zeros(len(places))
        for place in (place for place in places if place >= 0 and self.sizes[place] <= 6):
            is_boilerplate[place] = bool(hints_in(self.blocks[place].text) & AFTER_CONTENT)
        values = {name: self.means[name].values for name in ("topic", "extracted", "links")}
        values["boilerplate"], last = is_boilerplate, np.maximum.accumulate(places)
        return {f"heading_{name}": np.where(last >= 0, each[last], 0) for name, each in values.items()}

    def _shape(self) -> Features:
        tags, texts = np.array([block.owner.tag for block in self.blocks]), [block.text for block in self.blocks]
        copies = Counter(texts)
        return {
            **{name: means.values for name, means in self.means.items()},
            "words": self.sizes,
            "heading": np.isin(tags, list(HEADINGS)),
            "paragraph": tags == "p",
            "division": tags == "div",
            "sentence": np.array([text.endswith(SENTENCE_ENDS) for text in texts]),
            "cut_off": np.array([text.endswith(("...", "…", "…]")) for text in texts]),
            "copies": np.array([copies[text] for text in texts]),
            "word_length": np.array(list(map(len, texts))) / np.maximum(self.sizes, 1),
            "runs": np.array([len(block.runs) for block in self.blocks]) / np.maximum(self.sizes, 1),
        }

    def _place(self) -> Features:
        count, index, shares = len(self.blocks), np.arange(len(self.blocks)), self.offsets / self.offsets[-1]
        around = [self.around[block.owner] for block in self.blocks]
        stretches = {
            "before": (np.maximum(0, index - 3), index),
            "after": (index + 1, np.minimum(count, index + 4)),
            "near": (np.maximum(0, index - 10), np.minimum(count, index + 11)),
            "with_title": ends_of([each.with_title for each in around]),
            **{f"group{size}": ends_of([each.groups[n] for each in around]) for n, size in enumerate(GROUP_SIZES)},
        }
        features: Features = {
            "position": shares[index],
            "extracted_so_far": self.means["extracted"].before(index),
            "prose_so_far": self.means["prose"].before(index),
            "above_title": index < (self.title or 0),
            "past_title": 0 if self.title is None else np.maximum(0, shares[index] - shares[self.title]),
        }
        for place, (start, end) in stretches.items():
            features[f"{place}_share"] = shares[end] - shares[start]
            for name in ("extracted", "links", "prose", "topic"):
                features[f"{place}_{name}"] = self.means[name].over(start, end)
        return features


def ends_of(elements: list[Element]) -> tuple[Values, Values]:
    return np.array([element.start for element in elements]), np.array([element.end for element in elements])


def running_sums(values: Values) -> Values:
    return np.concatenate([[0], np.cumsum(values)])
