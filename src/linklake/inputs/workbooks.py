"""Excel and OpenDocument spreadsheets. They are told by their content, since programs also save text as .xls."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from linklake.errors import UsageError

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how they begin
# Calamine reads a formula's error as an empty cell. These edits of .xlsx and .ods files make it a cell of text.
ERRORS_AS_TEXT = {
    "xl/worksheets/": (re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']"""), rb'\1"str"'),
    "content.xml": (re.compile(rb'\s(?:office:string-value=""|calcext:value-type="error")(?=[^<>]*>)'), b""),
}


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, COMPOUND_FILE))


def read_sheets(content: bytes, path: Path) -> dict[str, list[list[str]]]:
    """The cells of each visible sheet, as text, from A1."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_with_errors_as_text(content)))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, OSError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(
            f"Cannot read {path} as a spreadsheet: {error}. Save it as .xlsx or .csv, without a password."
        ) from None
    return {name: [list(map(_as_text, row)) for row in rows] for name, rows in sheets.items()}


def _with_errors_as_text(content: bytes) -> bytes:
    if not content.startswith(ZIP):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(edited := io.BytesIO(), "w") as target:
        for name in dict.fromkeys(source.namelist()):
            member = source.read(name)
            for start, (pattern, replacement) in ERRORS_AS_TEXT.items():
                if name.startswith(start) and name.endswith(".xml"):
                    member = pattern.sub(replacement, member)
            target.writestr(name, member)
    return edited.getvalue()


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
