"""Rows as CSV, Excel, JSON Lines or Parquet. Each writer returns what the user should be told."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyRelation as Relation
from duckdb.func import FunctionNullHandling

from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, Connection, literal

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's, which counts a cell in UTF-16 units
WAS_CUT = -2  # what XlsxWriter returns for a text that it has cut to that length
FIRST_DAY, LAST_DAY = date(1900, 3, 1), date(9999, 12, 30)  # Excel counts a 29 February 1900
MAX_WHOLE = 10**15  # Excel keeps 15 digits
FORMULA = r"^(\s*[-=+@]|[\t\r])"
KEPT_TYPES = re.compile(r"\w*int(eger)?|float|double|decimal|boolean|date|timestamp.*")


def write_jsonl(catalog: Catalog, query: str, path: Path) -> list[str]:
    _rows(catalog, query).create_view("_result")
    catalog.connection.execute(f"copy _result to {literal(path)} (format json)")
    return []


def write_parquet(catalog: Catalog, query: str, path: Path) -> list[str]:
    _selected(catalog, query).create_view("_result")
    options = "format parquet, compression zstd, row_group_size 8192"  # a row may hold a whole page
    catalog.connection.execute(f"copy _result to {literal(path)} ({options})")
    return []


def write_csv(catalog: Catalog, query: str, path: Path) -> list[str]:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    flat = _flattened(_rows(catalog, query))
    texts = [_quoted(name) for name, kind in zip(flat.columns, flat.types, strict=True) if kind.id == "varchar"]
    guards = ", ".join(f"regexp_replace({name}, '{FORMULA}', '''\\1') as {name}" for name in texts)
    (flat.select(f"* replace ({guards})") if texts else flat).create_view("_result")
    quoting = f", force_quote ({', '.join(texts)})" if texts else ""
    catalog.connection.execute(f"copy _result to {literal(path)} (format csv, header true{quoting})")
    return []


def write_xlsx(catalog: Catalog, query: str, path: Path) -> list[str]:
    flat = _flattened(_rows(catalog, query))
    if (count := flat.shape[0]) >= MAX_ROWS:
        raise UsageError(
            f"{count:,} rows pass Excel's limit of {MAX_ROWS - 1:,}. Narrow the query, or use --format csv."
        )
    # Without their zone, which is UTC: Python overflows when it gives one to a time in year 1.
    zoned = [_quoted(n) for n, kind in zip(flat.columns, flat.types, strict=True) if kind.id.endswith("time zone")]
    plain = ", ".join(f"{name}::timestamp as {name}" for name in zoned)
    (flat.select(f"* replace ({plain})") if zoned else flat).create_view("_result")
    with open_workbook(path) as book:
        cut = write_rows(add_sheet(book, dict.fromkeys(flat.columns, 20)), catalog.connection.execute("from _result"))
    return cut_notes(cut)


def cut_notes(cut: int) -> list[str]:
    return [f"Cells cut at Excel's limit of {MAX_CELL:,} characters: {cut:,}. CSV keeps them whole."] if cut else []


def open_workbook(path: Path) -> Any:
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    return xlsxwriter.Workbook(path, options | {"use_zip64": True})  # which only an archive over 2 GiB then uses


def add_sheet(book: Any, widths: Mapping[str, int], name: str | None = None) -> Any:
    """With a first row that names the columns."""
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))  # never a formula or a link
    for column, width in enumerate(widths.values()):
        sheet.set_column(column, column, width)
    sheet.freeze_panes(1, 0)
    write_row(sheet, 0, widths, book.add_format({"bold": True}))
    return sheet


def write_rows(sheet: Any, result: Connection) -> int:
    """Returns the number of cells that were cut."""
    return sum(write_row(sheet, number, row) for number, row in enumerate(iter(result.fetchone, None), 1))


def write_row(sheet: Any, number: int, row: Iterable[object], style: object = None) -> int:
    """Returns the number of cells that were cut. XlsxWriter's own `write_row` drops all that follows such a cell."""
    cut = 0
    for column, value in enumerate(row):
        if (status := sheet.write(number, column, _cell(value), style)) == WAS_CUT:
            cut += 1
        elif status:
            raise UsageError(
                f"Excel cannot hold the cell in row {number + 1:,}, column {column + 1:,}. "
                "Narrow the query, or use --format csv."
            )
    return cut


def _cell(value: object) -> object:
    """What Excel cannot hold as a date or a number becomes text."""
    if isinstance(value, date) and not FIRST_DAY.toordinal() <= value.toordinal() <= LAST_DAY.toordinal():
        return str(value)
    if isinstance(value, int) and abs(value) >= MAX_WHOLE:
        return str(value)
    return value


def with_bytes_as_text(catalog: Catalog, rows: Relation) -> Relation:
    """DuckDB would write bytes with escapes of its own. Those that are no UTF-8 are also kept whole, in NAME_base64."""
    if not any(kind.id == "blob" for kind in rows.types):
        return rows
    rows = rows.select("*")  # which makes repeated column names distinct
    blobs = {name: _quoted(name) for name, kind in zip(rows.columns, rows.types, strict=True) if kind.id == "blob"}
    with suppress(duckdb.InvalidInputException):  # there is none on the first try
        catalog.connection.remove_function("_as_text")
    catalog.connection.create_function(
        "_as_text", _as_text, ["blob"], "varchar", null_handling=FunctionNullHandling.SPECIAL
    )
    texts = (f"coalesce({_as_utf8(blob)}, _as_text({blob})) as {blob}" for blob in blobs.values())
    exact = (
        f"if({_as_utf8(blob)} is null, base64({blob}), null) as {_quoted(f'{name}_base64')}"
        for name, blob in blobs.items()
    )
    return rows.select(f"* replace ({', '.join(texts)}), {', '.join(exact)}").select("*")


def _as_utf8(blob: str) -> str:
    """Of a copy, since DuckDB 1.4's `try` can also set the bytes that it failed on to null."""
    return f"if({blob} is null, null, try(decode(coalesce({blob}, ''::blob))))"


def _as_text(content: bytes | None) -> str | None:
    """In the encoding that the page declares. None for what is no text, such as gzip."""
    from w3lib.encoding import html_to_unicode

    text = None if content is None else html_to_unicode(None, content)[1]
    return None if text is None or "\0" in text else text


def _rows(catalog: Catalog, query: str) -> Relation:
    return with_bytes_as_text(catalog, _selected(catalog, query))


def _selected(catalog: Catalog, query: str) -> Relation:
    if (rows := catalog.query(query)) is None:
        raise UsageError(f"{query[:200]!r} gives no rows to export. Give a SELECT.")
    return rows.select("*")  # which makes repeated column names distinct


def _flattened(rows: Relation) -> Relation:
    """Lists and maps become JSON, and all else that is no number or time becomes text."""

    def flat(name: str, kind: str) -> str:
        if kind in ("list", "array", "map", "struct"):
            return f"to_json({name})::varchar as {name}"
        return name if KEPT_TYPES.fullmatch(kind) else f"{name}::varchar as {name}"

    return rows.select(", ".join(flat(_quoted(n), kind.id) for n, kind in zip(rows.columns, rows.types, strict=True)))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
