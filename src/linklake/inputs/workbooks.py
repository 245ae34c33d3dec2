"""Excel and OpenDocument spreadsheets. They are told by their content, since programs also save text as .xls."""

import io
from pathlib import Path

from linklake.errors import UsageError

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of a zip archive, and of a compound file


def is_workbook(content: bytes) -> bool:
    return content.startswith(SIGNATURES)


def read_sheets(content: bytes, path: Path) -> dict[str, list[list[str]]]:
    """The cells of each visible sheet, as text, from A1."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, OSError, ValueError) as error:
        raise UsageError(
            f"Cannot read {path} as a spreadsheet: {error}. Save it as .xlsx or .csv, without a password."
        ) from None
    return {name: [list(map(_as_text, row)) for row in rows] for name, rows in sheets.items()}


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
