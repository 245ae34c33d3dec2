"""Elements whose text is no part of the line or the code that they stand in."""

import re
from functools import lru_cache

import turbohtml

from linklake.parse.content.elements import Element, Run
from linklake.parse.content.looks import is_numbering
from linklake.parse.tree import BREAK

WITHIN_LINES = frozenset(("span", "i", "a", "label", "b", "strong", "em", "small", "sup", "sub", "td", "th"))
SPOKEN = re.compile(r"sr-only|visually-?hidden|screen-?reader|offscreen", re.I)
FOR_SCREEN_READERS = re.compile(rf"{SPOKEN.pattern}|material-(?:icons|symbols)", re.I)
NOT_COPIED = re.compile(r"user-select\s*:\s*none|select-none|no-?select|unselectable", re.I)
NUMBERS = re.compile(rf"[\d\s.:|{BREAK}]*")
PERMALINK_SIGNS = frozenset(("¶", "#", "§", "🔗", "\u200b", ""))


def is_decoration(element: Element) -> bool:
    """Line numbers, copy buttons, the sign that links to a heading, and words within a line that are not shown."""
    tag = element.tag
    if _numbers_lines(element) or (element.pre and tag == "button"):
        return True
    if tag == "a" and "#" in (element.href or "") and not element.pre:
        return element.node.text.replace(BREAK, "").strip() in PERMALINK_SIGNS and not element.node.find("img")
    return tag in WITHIN_LINES and (element.hidden or _is_for_screen_readers(element.classes))


def icon_label(cell: Element) -> str:
    """What a screen reader says for a cell that shows only an icon, such as a tick."""
    for node in cell.node.select("span, i, svg, svg > title"):
        is_spoken = node.tag == "title" or SPOKEN.search(node.attr("class") or "")
        if label := (node.text.replace(BREAK, "").strip() if is_spoken else node.attr("aria-label")):
            return label
    return ""


def tick_of(box: turbohtml.Element) -> str:
    """A checkbox that cannot be changed states a fact, as in a list of tasks."""
    if (box.attr("type") or "").lower() != "checkbox" or box.attr("disabled") is None:
        return ""
    return "☐ " if box.attr("checked") is None else "☑ "


def without_line_numbers(runs: list[Run]) -> list[Run]:
    """Numbers without a name count up from line to line, and run into a word, as no number in code does."""
    starts = [n for n, run in enumerate(runs) if (not n or runs[n - 1].text.endswith("\n")) and run.text.strip()]
    if len(starts) < 2 or not _count_up([runs[n].text for n in starts]):
        return runs
    if not any(run.text[0].isalpha() for n in starts for run in runs[n + 1 : n + 2]):
        return runs
    numbers = set(starts)
    return [run for n, run in enumerate(runs) if n not in numbers]


def _numbers_lines(element: Element) -> bool:
    node = element.node
    if element.pre and element.pre is not element:
        is_marked = is_numbering(element.classes) or NOT_COPIED.search(f"{element.classes} {element.get('style')}")
        return bool((is_marked or element.get("aria-hidden") == "true") and NUMBERS.fullmatch(node.text))
    is_named = is_numbering(element.classes)
    if not (is_named or element.tag == "pre" or (element.tag == "td" and not (element.parent or element).children)):
        return False
    if not NUMBERS.fullmatch(text := node.text) or not (beside := _beside(node, is_named)):
        return False
    is_code = beside.tag in ("pre", "code") or beside.find("pre") or (is_named and "code" in beside.html[:200])
    numbers = text.replace(BREAK, " ").split()
    return bool(is_code and (is_named or (len(numbers) > 1 and _count_up(numbers))))


def _beside(node: turbohtml.Element, either_side: bool) -> turbohtml.Element | None:
    """The next element, or else the one before."""
    for side in ("next_sibling", "previous_sibling")[: 1 + either_side]:
        sibling = getattr(node, side)
        while sibling is not None and not isinstance(sibling, turbohtml.Element):
            sibling = getattr(sibling, side)
        if isinstance(sibling, turbohtml.Element):
            return sibling
    return None


def _count_up(texts: list[str]) -> bool:
    numbers = [int(text) if text.strip().isdecimal() and len(text) < 9 else -2 for text in texts]
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


@lru_cache(maxsize=2_000)
def _is_for_screen_readers(classes: str) -> bool:
    return bool(FOR_SCREEN_READERS.search(classes))
