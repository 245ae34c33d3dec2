"""Rows as CSV, Excel or JSON Lines. Each writer returns what the user should be told."""

import re
from pathlib import Path

from duckdb import DuckDBPyRelation as Relation

from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, literal

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's
FORMULA = r"^(\s*[-=+@]|[\t\r])"
KEPT_TYPES = re.compile(r"\w*int(eger)?|float|double|decimal|boolean|date|timestamp.*")


def write_jsonl(catalog: Catalog, query: str, path: Path) -> list[str]:
    _rows(catalog, query).create_view("_result")
    catalog.connection.execute(f"copy _result to {literal(path)} (format json)")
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
    import xlsxwriter

    flat, cut = _flattened(_rows(catalog, query)), 0
    if (count := flat.shape[0]) >= MAX_ROWS:
        raise UsageError(
            f"{count:,} rows pass Excel's limit of {MAX_ROWS - 1:,}. Narrow the query, or use --format csv."
        )
    flat.create_view("_result")
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))  # never a formula or a link
        sheet.set_column(0, len(flat.columns) - 1, 20)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, flat.columns, book.add_format({"bold": True}))
        result = catalog.connection.execute("from _result")
        for number, row in enumerate(iter(result.fetchone, None), 1):
            cut += sum(isinstance(cell, str) and len(cell) > MAX_CELL for cell in row)
            sheet.write_row(number, 0, [cell[:MAX_CELL] if isinstance(cell, str) else cell for cell in row])
    return [f"Cells cut at Excel's limit of {MAX_CELL:,} characters: {cut:,}. CSV keeps them whole."] if cut else []


def _rows(catalog: Catalog, query: str) -> Relation:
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
