"""All findings of an audit as a workbook, with a summary sheet and a sheet a rule, or as one CSV file."""

from pathlib import Path
from typing import Any

from linklake.analysis.audit.findings import Findings
from linklake.lake.catalog import literal
from linklake.outputs import sheets

SUMMARY_WIDTHS = {
    "rule": 24,
    "severity": 10,
    "findings": 10,
    "pages": 10,
    "status": 16,
    "meaning": 70,
    "fix": 70,
    "note": 70,
    "skipped": 10,
}
FINDING_WIDTHS = {"url": 70, "detail": 90, "inlinks": 10, "target_url": 70, "text": 40, "rule": 24, "severity": 10}


def write_csv(findings: Findings, path: Path) -> list[str]:
    return sheets.write_csv(findings.catalog, "from _findings", path)


def write_xlsx(findings: Findings, path: Path) -> list[str]:
    """A rule without findings has no sheet. Returns what the user should be told."""
    notes, cut = [], 0
    with sheets.open_workbook(path) as book:
        _write_summary(_add_sheet(book, "summary", SUMMARY_WIDTHS, len(findings.rules)), findings)
        for rule in findings.rules:
            if shown := min(rule["findings"], sheets.MAX_ROWS - 1):
                query = f"select {', '.join(FINDING_WIDTHS)} from _findings where rule = {literal(rule['rule'])}"
                sheet = _add_sheet(book, rule["rule"], FINDING_WIDTHS, shown)
                cut += sheets.write_rows(sheet, findings.catalog.execute(f"{query} limit {shown}"))
            if shown < rule["findings"]:
                notes.append(f"The sheet {rule['rule']} ends at Excel's limit of {shown:,} rows. CSV has them all.")
    return notes + sheets.cut_notes(cut)


def _add_sheet(book: Any, name: str, widths: dict[str, int], rows: int) -> Any:
    sheet = sheets.add_sheet(book, widths, name)
    sheet.autofilter(0, 0, rows, len(widths) - 1)
    return sheet


def _write_summary(sheet: Any, findings: Findings) -> None:
    for number, rule in enumerate(findings.rules, 1):
        status = "not checked" if not rule["checked"] else "checked in part" if rule["left_out"] else "checked"
        cells = rule | {"status": status, "note": rule["why_not"] or rule["left_out"]}
        if not rule["checked"] and not rule["findings"]:  # a 0 would read as clean
            cells |= {"findings": None, "pages": None}
        sheets.write_row(sheet, number, [cells[name] for name in SUMMARY_WIDTHS])
        if rule["findings"]:
            sheet.write_url(number, 0, f"internal:{rule['rule']}!A1", string=rule["rule"])
