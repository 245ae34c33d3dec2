"""Joins pieces of Markdown, inside the lists and quotations that hold them."""

import re
from collections.abc import Iterable

from linklake.parse.content.blocks import Page
from linklake.parse.content.elements import Element

MAX_NESTING = 8  # of lists and quotations; Markdown parsers have limits of their own
NUMBER = re.compile(r"\s*(\d{1,6})\s*")

Containers = tuple[Element, ...]  # list items and quotations, outer first


def joined(parts: Iterable[tuple[str, Element]], page: Page) -> str:
    """Each line gets the marks and indents of the lists and quotations that it is in."""
    containers, markers = _containers(page), _markers(page)
    lines: list[str] = []
    previous: Containers = ()
    for markdown, owner in parts:
        current = containers[owner]
        shared = tuple(element for element in current if element in previous)
        if lines and not _continues_list(previous, current, markers):
            lines.append(_indent(shared, markers).rstrip())
        first = _indent(shared, markers) + "".join(markers[element] for element in current[len(shared) :])
        rest = _indent(current, markers)
        for number, line in enumerate(markdown.split("\n")):
            lines.append((rest if number else first) + line if line else rest.rstrip())
        previous = current
    return "\n".join(lines)


def _containers(page: Page) -> dict[Element | None, Containers]:
    found: dict[Element | None, Containers] = {None: ()}
    last_item: dict[Element | None, Element] = {}
    for element in page.holders:
        outer, parent = found[element.parent], element.parent
        if element.tag in ("ul", "ol") and parent in last_item:  # beside an item, where browsers nest it all the same
            outer = found[last_item[parent]]
        nests = element.tag in ("li", "blockquote") and len(outer) < MAX_NESTING
        found[element] = (*outer, element) if nests else outer
        if element.tag == "li":
            last_item[parent] = element
    return found


def _markers(page: Page) -> dict[Element, str]:
    markers: dict[Element, str] = {}
    counts: dict[Element, int] = {}
    for element in page.holders:
        if element.tag == "blockquote":
            markers[element] = "> "
        elif element.tag == "li" and (parent := element.parent) and parent.tag == "ol":
            step = -1 if "reversed" in parent.node.attrs else 1
            if parent not in counts:
                length = sum(child.tag == "li" for child in parent.children)
                counts[parent] = _number(parent, "start", length if step < 0 else 1) - step
            counts[parent] = _number(element, "value", counts[parent] + step)
            markers[element] = f"{max(0, counts[parent])}. "
        elif element.tag == "li":
            markers[element] = "- "
    return markers


def _number(element: Element, attribute: str, default: int) -> int:
    return int(found[1]) if (found := NUMBER.fullmatch(element.get(attribute))) else default


def _indent(containers: Containers, markers: dict[Element, str]) -> str:
    return "".join("> " if element.tag == "blockquote" else " " * len(markers[element]) for element in containers)


def _continues_list(previous: Containers, current: Containers, markers: dict[Element, str]) -> bool:
    """Whether a part begins an item that needs no blank line above it."""
    item = next((element for element in current if element not in previous), None)
    if item is None or item.tag != "li":
        return False
    is_sibling = any(element.parent is item.parent for element in previous)
    is_nested = bool(previous) and previous[-1].tag == "li" and previous[-1] in current
    return is_sibling or (is_nested and markers[item] in ("- ", "1. "))
