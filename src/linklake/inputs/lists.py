"""Lists of URLs as people type them and spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from linklake.credentials import REMOVED
from linklake.errors import UsageError
from linklake.inputs.workbooks import is_workbook, read_sheets
from linklake.urls.normalize import as_given, host_of

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
HOST_NAME = re.compile(r"([\w-]+\.)+[\w-]+|localhost|\[.*\]")
URL_HEADING = re.compile(r"(\w+[ _-])?(url|uri|link|address|web ?site|site|domain|host|seed|homepage)s?", re.I)
EXPECTED_HEADING = re.compile(
    r"expected([ _-]?(new|final|redirect|url|uri|address|target|destination|location|path|link|page))*", re.I
)
USER_INFO = re.compile(r"^(https?:[/\\]+)[^/\\?#]*@", re.I)
# In text that is no URL, a password may hold any character, a slash too.
MAYBE_LOGIN = re.compile(r"^([a-z]+://).*@|^(?!mailto:)[^:]*:.*@", re.I | re.S)
# A raw /, ? or # ends the host, so `bob:123#x@host` would be a URL of the host "bob", with the password in it.
CUT_LOGIN = re.compile(r"(https?://)?([^/?#@:]+:([/?#](?!/)|\d+#).*|(?!localhost:)[^/?#@:.]+:\d+[/?][^/=@]+)@", re.I)
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
END = "\x1a"  # a last row, which an open quote takes into its cell
MOST_CONTROLS = 0.02  # of the characters of a text; compressed data has 0.08

Entries = list[tuple[int, str, str]]  # line number, text, and the cell under `expected`
Rows = list[tuple[int, list[str]]]  # each with its line number


class Listed(NamedTuple):
    where: str  # a phrase that says where it stands
    text: str
    expected: str = ""


class Column(NamedTuple):
    place: str
    entries: Entries
    are_cells: bool = True  # of a sheet, and not lines that were typed


def as_url(text: str) -> str | None:
    if "@" in text and CUT_LOGIN.match(text):
        return None
    if SCHEME.match(text):  # a second URL on the line would pass as the first one's path
        return None if re.search(r"[\s,;]https?://|\t", text.partition("?")[0]) else as_given(text)
    url = None if re.search(r"[\s@]", text.partition("/")[0]) else as_given(with_scheme(text))
    # Bare, "2024" would be the address 0.0.7.232 and "/etc/hosts" a page on the host "etc".
    named = url and HOST_NAME.fullmatch(host_of(url)) and not text.startswith(("/", "."))
    return url if url and named and (not host_of(url)[-1].isdigit() or text.startswith(host_of(url))) else None


def require_url(where: str, text: str) -> str:
    if url := as_url(text):
        return url
    raise UsageError(no_url(where, text))


def no_url(where: str, text: str) -> str:
    shown = without_login(text)
    hint = " In a password, write / as %2F, ? as %3F and # as %23." if f"{REMOVED}@" in shown else ""
    return f"{where} {shown[:200]!r} is no URL. Write it as https://example.com/ or example.com.{hint}"


def without_login(text: str) -> str:
    if "@" not in text:
        return text
    return USER_INFO.sub(r"\1", text) if as_url(text) else MAYBE_LOGIN.sub(r"\1***@", text)


def with_login_hidden(text: str) -> str:
    return USER_INFO.sub(rf"\1{REMOVED}@", text) if as_url(text) else without_login(text)


def with_scheme(text: str) -> str:
    return text if SCHEME.match(text) else f"https://{text}"


def read_text(path: Path) -> str:
    return html_to_unicode(None, _read_bytes(path))[1]


def read_list(path: Path) -> Iterator[Listed]:
    return list_entries(_read_bytes(path), path)


def list_entries(content: bytes, path: Path) -> Iterator[Listed]:
    for place, entries, are_cells in (_workbook_entries if is_workbook(content) else _text_entries)(content, path):
        for number, entry, expected in entries:
            if (entry := _bare(entry, are_cells)).strip(",;"):
                yield Listed(f"{place} {number}:", entry, expected and _bare(expected, are_cells))


def _bare(entry: str, is_cell: bool) -> str:
    """Without quotes and a comment."""
    entry = entry.strip().strip("\u200b\ufeff\x1a")
    if not (is_cell and _is_error_value(entry.strip('",;'))):
        entry = re.sub(r"(^|\s)#.*", "", entry).strip()
    return entry.strip("\"'“”")


def _read_bytes(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _text_entries(content: bytes, path: Path) -> Iterator[Column]:
    text = html_to_unicode(None, content)[1]
    if len(CONTROL.findall(start := text[:10_000])) > len(start) * MOST_CONTROLS:
        raise UsageError(f"{path} is neither text nor a spreadsheet. Save the list as .txt in UTF-8, .csv or .xlsx.")
    entries = _column(text, path)
    if entries is None:
        lines = [(number, line, "") for number, line in enumerate(text.splitlines(), 1)]
        yield Column(f"{path}, line", lines, path.suffix.lower() in (".csv", ".tsv"))
    else:
        yield Column(f"{path}, line", entries)


def _workbook_entries(content: bytes, path: Path) -> Iterator[Column]:
    """Of each sheet that has URLs. A sheet of notes that names one is left out, if another has a URL heading."""
    sheets = {
        f"{path}, sheet {name!r}": _below_headings(list(enumerate(cells, 1)))
        for name, cells in read_sheets(content, path).items()
    }
    headed = {place: (headings, body) for place, (headings, body) in sheets.items() if headings}
    for place, (headings, body) in (headed or sheets).items():
        if headings:
            yield Column(f"{place}, row", _cells(body, _choose(headings, body, place), headings))
        elif any(as_url(cell) for _, row in body for cell in row if cell):
            first, *others = {index for _, row in body for index, cell in enumerate(row) if cell}
            if others:
                raise _no_heading(place)
            yield Column(f"{place}, row", _cells(body, first, []))


def _column(text: str, path: Path) -> Entries | None:
    """The cells under a spreadsheet's URL heading. None for a list that has no such heading."""
    readings = [_below_headings(_split(f"{text}\n{END}", delimiter, path)) for delimiter in ",;\t"]
    headings, body = max(readings, key=lambda reading: len(reading[0]))
    if headings:
        if body and (cell := body[-1][1][-1]) != END:
            number = body[-1][0] - cell.count("\n")
            raise UsageError(f'{path}, line {number}: a " is never closed, and hides the rows below it. Close it.')
        return _cells(body[:-1], _choose(headings, body, str(path)), headings)
    first_rows = (row for _, rows in readings for _, row in rows[:1] if not SCHEME.match(row[0]))
    if path.suffix.lower() != ".txt" and any(sum(map(bool, row)) > 1 for row in first_rows):
        raise _no_heading(str(path))
    return None


def _no_heading(place: str) -> UsageError:
    return UsageError(f"{place} has several columns, and none is headed `url`. Give the URLs' column that heading.")


def _cells(body: Rows, index: int, headings: list[str]) -> Entries:
    others = (place for place, heading in enumerate(headings) if place != index and EXPECTED_HEADING.fullmatch(heading))
    cuts = [slice(place, place + 1) for place in others] or [slice(0)]
    expected = max(cuts, key=lambda cut: sum("/" in "".join(row[cut]) for _, row in body[:20]))  # not one of statuses
    return [(number, row[index], "".join(row[expected])) for number, row in body if index < len(row)]


def _is_data(row: list[str]) -> bool:
    """A lone # heads a column of numbers such as #1, and neither starts a comment."""
    if not (row and row[0].startswith("#")):
        return bool(row)
    return _is_error_value(row[0]) or row[0][1:].isdigit() or (row[0] == "#" and any(map(URL_HEADING.fullmatch, row)))


def _is_error_value(cell: str) -> bool:
    """What a formula gives when it fails: #N/A, #DIV/0! and the like, in the language of the program."""
    return cell.isupper() and re.fullmatch(r"#[^\s.]+", cell) is not None


def _split(text: str, delimiter: str, path: Path) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Give one URL on each line.") from None
    return [(number, row) for number, row in rows if _is_data(row)]


def _below_headings(rows: Rows) -> tuple[list[str], Rows]:
    """The last row with a URL heading above the first URL, and the rows below it."""
    above = itertools.takewhile(lambda row: not any(map(as_url, row[1])), rows)
    for start, (_, headings) in reversed(list(enumerate(above, 1))):
        if any(map(URL_HEADING.fullmatch, headings)):
            return headings, [row for row in rows[start:] if row[1] != headings]
    return [], rows


def _choose(headings: list[str], body: Rows, place: str) -> int:
    """Of several likely columns, the one called `url`, else the only one that holds URLs."""
    columns = [index for index, heading in enumerate(headings) if URL_HEADING.fullmatch(heading)]
    columns = [index for index in columns if not EXPECTED_HEADING.fullmatch(headings[index])]
    if not columns:
        raise UsageError(f"{place} has expected URLs, and no column headed `url`. Give the seeds' column that heading.")
    exact = [index for index in columns if headings[index].lower() in ("url", "urls")]
    filled = [index for index in columns if any(as_url(row[index]) for _, row in body[:20] if index < len(row))]
    chosen = exact or filled or columns[:1]
    if len(chosen) > 1:
        names = " and ".join(repr(headings[index]) for index in chosen)
        raise UsageError(f"{place} has URLs under {names}. Head only the one to crawl `url`.")
    return chosen[0]
