"""The lines of a page's text that are menus: those that it marks so, and those that the pages around it share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import NamedTuple

MIN_PAGES, SAMPLE = 8, 15
SHORT_LINE = 100  # bytes


class Page(NamedTuple):
    """One for each distinct text."""

    text_hash: str
    content_hash: str
    depth: int
    sections: list[str]
    menu_text: str | None


class Menus:
    """A short line is a menu if most pages of a section have it. A long one must be on the site's first page too,
    or the paragraphs that a folder of near duplicates shares would pass for a menu.
    """

    def __init__(self, pages: Sequence[Page]) -> None:
        members = defaultdict(list)
        for page in pages:  # which are in the order of their hashes, and so at random
            for section in page.sections:
                members[section].append(page)
        self._samples = {section: some[:SAMPLE] for section, some in members.items() if len(some) >= MIN_PAGES}
        self._firsts = {section: _first(members[section]) for section in self._samples if section.count("/") == 3}
        self._shared: dict[str, set[bytes]] = {}
        self._of_sections: dict[tuple[str, ...], set[bytes]] = {}

    @property
    def sampled(self) -> set[str]:
        """The bodies that `learn` needs."""
        return {page.content_hash for some in (*self._samples.values(), self._firsts.values()) for page in some}

    def learn(self, texts: Iterable[tuple[str, bytes]]) -> None:
        """From content hashes with their texts. A section's counts are kept only until its sample is complete."""
        sections_of, counts = defaultdict(list), defaultdict[str, Counter[bytes]](Counter)
        for section, sample in self._samples.items():
            for page in sample:
                sections_of[page.content_hash].append(section)
        missing = {section: len(sample) for section, sample in self._samples.items()}
        on_first: dict[str, set[bytes]] = {page.content_hash: set() for page in self._firsts.values()}
        for content_hash, text in texts:
            lines = set(text.split(b"\n"))
            if content_hash in on_first:
                on_first[content_hash] = lines
            for section in sections_of[content_hash]:
                counts[section].update(lines)
                missing[section] -= 1
                if not missing[section]:
                    half = len(self._samples[section]) / 2
                    self._shared[section] = {line for line, count in counts.pop(section).items() if count > half}
        for section, lines in self._shared.items():
            first = on_first[self._firsts["/".join(section.split("/")[:3]) + "/"].content_hash]
            self._shared[section] = {line for line in lines if len(line) <= SHORT_LINE or line in first}

    def without(self, page: Page, text: bytes) -> bytes:
        if (menu := self._of_sections.get(key := tuple(page.sections))) is None:
            menu = self._of_sections[key] = set().union(*(self._shared.get(section, ()) for section in key))
        if page.menu_text:
            menu = menu.union(page.menu_text.encode().split(b"\n"))
        return b" ".join(filterfalse(menu.__contains__, text.split(b"\n"))) if menu else text


def _first(pages: Sequence[Page]) -> Page:
    return min(pages, key=lambda page: page.depth)
