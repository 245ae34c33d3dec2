"""Tells tables of data from tables that lay out a page, and puts their cells on a grid."""

from linklake.parse.content.blocks import Page
from linklake.parse.content.elements import HEADINGS, Element

MAX_COLUMNS = 100
MAX_CELL_BLOCKS = 8  # in a table without header cells
MAX_CODE_LINES = 20
TO_THE_END = 100_000  # rows

Grid = list[list[Element | None]]  # None where a cell spans from the left or from above


def data_tables(page: Page) -> dict[Element, Grid]:
    tables = (element for element in page.holders if element.tag == "table" and not element.pre)
    return {table: grid for table in tables if _holds_data(table, page) and (grid := _grid(table))}


def _holds_data(table: Element, page: Page) -> bool:
    """A cell of a Markdown table is one line, so it cannot hold long code or another table."""
    if table.get("role") in ("presentation", "none") or table.start == table.end:
        return False
    pending = table.children[:]
    while pending:
        element = pending.pop()
        if element.tag in ("table", "h1", "nav") and element.end > element.start:
            return False
        pending += element.children
    code = [block.text.count("\n") + 1 for block in page.blocks[table.start : table.end] if block.owner.pre]
    if code and (len(_rows(table)) == 1 or max(code) > MAX_CODE_LINES):
        return False
    cells = [cell for row in _rows(table) for cell in _cells(row)]
    if any(cell.tag == "th" for cell in cells):
        return True
    long_cells = (page.blocks[cell.start : cell.end] for cell in cells if cell.end - cell.start > 1)
    return len(_rows(table)) > 1 and not any(
        len(blocks) > MAX_CELL_BLOCKS or any(block.owner.tag in HEADINGS for block in blocks) for blocks in long_cells
    )


def _rows(table: Element) -> list[Element]:
    sections = sorted(table.children, key=lambda section: section.tag == "tfoot")
    return [row for each in sections for row in ([each] if each.tag == "tr" else each.children) if row.tag == "tr"]


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row.children if cell.tag in ("td", "th")]


def _grid(table: Element) -> Grid:
    """Empty unless there are from 2 to MAX_COLUMNS columns."""
    grid: Grid = []
    spanned_until: dict[int, int] = {}  # by column, the first row that is free again
    for number, row in enumerate(_rows(table)):
        if row is (row.parent or row).children[0]:  # no cell spans out of its thead or tbody
            spanned_until.clear()
        line: list[Element | None] = []
        for cell in _cells(row):
            while spanned_until.get(len(line), 0) > number:
                line.append(None)
            if len(line) >= MAX_COLUMNS:
                return []
            for offset in range(min(_span(cell, "colspan"), MAX_COLUMNS // 4)):
                spanned_until[len(line)] = number + _span(cell, "rowspan")
                line.append(None if offset else cell)
        while line and line[-1] is None:
            line.pop()
        grid.append(line)
    return grid if any(len(line) > 1 for line in grid) else []


def _span(cell: Element, attribute: str) -> int:
    digits = cell.get(attribute).strip()[:5]
    return (int(digits) or (TO_THE_END if attribute == "rowspan" else 1)) if digits.isdecimal() else 1
