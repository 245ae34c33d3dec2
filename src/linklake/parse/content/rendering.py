"""Writes the chosen blocks as plain text and as Markdown (CommonMark, with GitHub's tables)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linklake.parse.content.blocks import HEADINGS, Block, Element, Page
from linklake.parse.content.inline import fence, inline
from linklake.parse.content.tables import Grid

MAX_NESTING = 8  # of lists and quotations; Markdown parsers have limits of their own
LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight(?:-source)?)-(?!default|none)([\w+#]{1,20})(?:\s|$)")

Containers = tuple[Element, ...]  # list items and quotations, outer first


class Part(NamedTuple):
    """A paragraph, a heading, a code block or a table."""

    text: str
    markdown: str
    element: Element


def render(page: Page, kept: list[bool], tables: dict[Element, Grid], base: str) -> tuple[str, str]:
    parts = list(_parts(page, kept, tables, base))
    return "\n".join(part.text for part in parts), _joined(parts, page)


def _parts(page: Page, kept: list[bool], tables: dict[Element, Grid], base: str) -> Iterator[Part]:
    table_of = {
        index: table
        for table, grid in tables.items()
        for row in grid
        for cell in filter(None, row)
        for index in range(cell.start, cell.end)
    }
    written = set()
    for index, block in enumerate(page.blocks):
        if not kept[index]:
            continue
        if (table := table_of.get(index)) is None:
            yield Part(block.text, _block(block, base), block.owner)
        elif table not in written:
            written.add(table)
            yield _table(page, table, tables[table], base)


def _block(block: Block, base: str) -> str:
    if block.owner.pre:
        ticks = fence(block.text, 3)
        return f"{ticks}{_language(block)}\n{block.text}\n{ticks}"
    text = inline(block.runs, base)
    if block.owner.tag in HEADINGS:
        return "#" * int(block.owner.tag[1]) + " " + re.sub(r"(?<= )#(?=#*$)", r"\\#", text.replace("\n", " "))
    return text.replace("\n", "  \n")


def _language(block: Block) -> str:
    """Highlighters name it on the <code>, the <pre> or one of the two elements around that."""
    pre = block.owner
    near = [*pre.children[:1], pre, pre.parent, pre.parent and pre.parent.parent]
    found = LANGUAGE.search(" ".join(element.get("class") for element in near if element))
    return found[1] if found else ""


def _table(page: Page, table: Element, grid: Grid, base: str) -> Part:
    """The first row is the header, since Markdown has no table without one."""
    rows = [[page.blocks[cell.start : cell.end] if cell else [] for cell in row] for row in grid]
    rows = [row for row in rows if any(row)]
    text = "\n".join(
        "\t".join(" ".join(block.text for block in cell).replace("\n", " ") for cell in row) for row in rows
    )
    cells = [[_cell(cell, base) for cell in row] for row in rows]
    width = max(map(len, cells))
    cells.insert(1, ["---"] * width)
    return Part(text, "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells), table)


def _cell(blocks: list[Block], base: str) -> str:
    return " ".join(inline(block.runs, base) for block in blocks).replace("\n", " ").replace("|", "\\|")


def _joined(parts: list[Part], page: Page) -> str:
    """Each line gets the marks and indents of the lists and quotations that it is in."""
    containers, markers = _containers(page), _markers(page)
    lines: list[str] = []
    previous: Containers = ()
    for part in parts:
        current = containers[part.element]
        shared = tuple(element for element in current if element in previous)
        if lines and not _continues_list(previous, current, markers):
            lines.append(_indent(shared, markers).rstrip())
        first = _indent(shared, markers) + "".join(markers[element] for element in current[len(shared) :])
        rest = _indent(current, markers)
        for number, line in enumerate(part.markdown.split("\n")):
            lines.append((rest if number else first) + line if line else rest.rstrip())
        previous = current
    return "\n".join(lines)


def _containers(page: Page) -> dict[Element | None, Containers]:
    found: dict[Element | None, Containers] = {None: ()}
    last_item: dict[Element | None, Element] = {}
    for element in page.elements:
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
    for element in page.elements:
        if element.tag == "blockquote":
            markers[element] = "> "
        elif element.tag == "li" and (parent := element.parent) and parent.tag == "ol":
            start = parent.get("start")[:6]
            counts[parent] = counts.get(parent, int(start) - 1 if start.isdecimal() else 0) + 1
            markers[element] = f"{counts[parent]}. "
        elif element.tag == "li":
            markers[element] = "- "
    return markers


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
