"""Writes the chosen blocks as plain text and as Markdown (CommonMark, with GitHub's tables and struck text)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from linklake.parse.content.blocks import Block, Page
from linklake.parse.content.elements import HEADINGS, Element
from linklake.parse.content.images import is_among
from linklake.parse.content.inline import Targets, code_span, fence, inline
from linklake.parse.content.nesting import joined
from linklake.parse.content.tables import Grid

NAME = r"(?!default|none|nohighlight)(\w[\w+#-]{0,19})"
LANGUAGE_CLASS = re.compile(
    r"(?<!\S)(?:(?:language|(?:mw-highlight-)?lang|highlight(?:-source)?|src src)-|brush: ?"
    rf"|(?:sourceCode(?: numberSource)?|hljs) (?!lang)){NAME}(?![^\s;])"
)
LANGUAGE_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "data-code-language",
    "data-enlighter-language",
    "language",
    "lang",
)
# `lang` is meant for these, but GitHub and others put a programming language there.
HUMAN_LANGUAGE = re.compile(r"(?!js|ts|sh|go|py|rb|md)[a-z]{2}(?:-\w+)*")


class Part(NamedTuple):
    """A paragraph, a heading, a code block, a picture or a table."""

    text: str
    markdown: str
    element: Element


def render(page: Page, kept: list[bool], tables: dict[Element, Grid], targets: Targets) -> tuple[str, str]:
    parts = list(_parts(page, kept, tables, targets))
    return "\n".join(part.text for part in parts if part.text), joined((part[1:] for part in parts), page)


def _parts(page: Page, kept: list[bool], tables: dict[Element, Grid], targets: Targets) -> Iterator[Part]:
    table_of = {cell: table for table, grid in tables.items() for row in grid for cell in row if cell}
    cell_of: dict[Element | None, Element | None] = {None: None}
    for element in page.holders:
        cell_of[element] = element if element in table_of else cell_of[element.parent]
    contents: dict[Element | None, list[Block]] = defaultdict(list)
    chosen: list[Block | Element] = []
    written = set()
    for index, block in sorted([*page.pictures, *enumerate(page.blocks)], key=lambda pair: pair[0]):
        if cell := cell_of[block.owner]:
            contents[cell].append(block)
            if block.text and kept[index] and table_of[cell] not in written:
                written.add(table_of[cell])
                chosen.append(table_of[cell])
        elif kept[index] if block.text else is_among(block.element, index, kept):
            chosen.append(block)
    for each in chosen:
        if isinstance(each, Block):
            yield Part(each.text, _block(each, targets), each.owner)
        else:
            yield _table([[contents[cell] for cell in row] for row in tables[each]], each, targets)


def _block(block: Block, targets: Targets) -> str:
    if block.owner.pre:
        ticks = fence(block.text, 3)
        return f"{ticks}{_language(block.owner)}\n{block.text}\n{ticks}"
    text = inline(block.runs, targets)
    if block.owner.tag in HEADINGS:
        return "#" * int(block.owner.tag[1]) + " " + re.sub(r"(?<= )#(?=#*$)", r"\\#", text.replace("\n", " "))
    return text.replace("\n", "  \n")


def _language(pre: Element) -> str:
    """Highlighters name it on the <code>, the <pre> or one of the two elements around that."""
    inner = [child for child in pre.children if child.tag == "code"][:1] or pre.children[:1]
    for element in filter(None, [*inner, pre, pre.parent, pre.parent and pre.parent.parent]):
        if element.tag == "body":
            break
        if found := LANGUAGE_CLASS.search(element.classes):
            return found[1]
        for name in LANGUAGE_ATTRIBUTES:
            value = element.get(name).strip().lower()
            if re.fullmatch(NAME, value) and not (name == "lang" and HUMAN_LANGUAGE.fullmatch(value)):
                return value
    return ""


def _table(rows: list[list[list[Block]]], table: Element, targets: Targets) -> Part:
    """The first row is the header, since Markdown has no table without one."""
    rows = [row for row in rows if any(row)]
    texts = [[" ".join(" ".join(block.text for block in cell).split()) for cell in row] for row in rows]
    cells = [[" ".join(_in_cell(block, targets) for block in cell) for cell in row] for row in rows]
    width = max(map(len, cells))
    cells.insert(1, ["---"] * width)
    markdown = "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells)
    return Part("\n".join("\t".join(row) for row in texts if any(row)), markdown, table)


def _in_cell(block: Block, targets: Targets) -> str:
    """A cell is one line."""
    text = " <br> ".join(map(code_span, block.text.splitlines())) if block.owner.pre else inline(block.runs, targets)
    return text.replace("\n", " ").replace("|", "\\|")
