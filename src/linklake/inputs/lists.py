"""Lists of URLs as people type them and spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import html_to_unicode

from linklake.errors import UsageError
from linklake.inputs.workbooks import is_workbook, read_sheets
from linklake.urls.normalize import host_of, normalize

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
HOST_NAME = re.compile(r"([\w-]+\.)+[\w-]+|localhost|\[.*\]")
URL_HEADING = re.compile(r"(\w+[ _-])?(url|uri|link|address|web ?site|site|domain|host|seed|homepage)s?", re.I)
USER_INFO = re.compile(r"^(https?:[/\\]+)[^/\\?#]*@", re.I)
# In text that is no URL, a password may hold any character, a slash too.
MAYBE_LOGIN = re.compile(r"^([a-z]+://).*@|^(?!mailto:)[^:]*:.*@", re.I | re.S)
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
MOST_CONTROLS = 0.02  # of the characters of a text; compressed data has 0.08

Entries = list[tuple[int, str]]
Rows = list[tuple[int, list[str]]]  # each with its line number


def as_url(text: str, keep_session_ids: bool = False) -> str | None:
    if SCHEME.match(text):  # a second URL on the line would pass as the first one's path
        return (
            None
            if re.search(r"[\s,;]https?://|\t", text.partition("?")[0])
            else normalize(text, keep_session_ids=keep_session_ids)
        )
    url = (
        None
        if re.search(r"[\s@]", text.partition("/")[0])
        else normalize(with_scheme(text), keep_session_ids=keep_session_ids)
    )
    # Bare, "2024" would be the address 0.0.7.232 and "/etc/hosts" a page on the host "etc".
    named = url and HOST_NAME.fullmatch(host_of(url)) and not text.startswith(("/", "."))
    return url if url and named and (not host_of(url)[-1].isdigit() or text.startswith(host_of(url))) else None


def require_url(where: str, text: str, keep_session_ids: bool = False) -> str:
    if url := as_url(text, keep_session_ids):
        return url
    raise UsageError(no_url(where, text))


def no_url(where: str, text: str) -> str:
    return f"{where} {without_login(text)[:200]!r} is no URL. Write it as https://example.com/ or example.com."


def without_login(text: str) -> str:
    if "@" not in text:
        return text
    return USER_INFO.sub(r"\1", text) if as_url(text) else MAYBE_LOGIN.sub(r"\1***@", text)


def with_scheme(text: str) -> str:
    return text if SCHEME.match(text) else f"https://{text}"


def read_text(path: Path) -> str:
    return html_to_unicode(None, _read_bytes(path))[1]


def read_list(path: Path) -> Iterator[tuple[str, str]]:
    return list_entries(_read_bytes(path), path)


def list_entries(content: bytes, path: Path) -> Iterator[tuple[str, str]]:
    """Each after a phrase that says where it stands."""
    for place, entries in (_workbook_entries if is_workbook(content) else _text_entries)(content, path):
        for number, entry in entries:
            entry = re.sub(r"(^|\s)#.*", "", entry.strip().strip("\u200b\ufeff\x1a")).strip().strip("\"'“”")
            if entry.strip(",;"):
                yield f"{place} {number}:", entry


def _read_bytes(path: Path) -> bytes:
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _text_entries(content: bytes, path: Path) -> Iterator[tuple[str, Entries]]:
    text = html_to_unicode(None, content)[1]
    if len(CONTROL.findall(start := text[:10_000])) > len(start) * MOST_CONTROLS:
        raise UsageError(f"{path} is neither text nor a spreadsheet. Save the list as .txt in UTF-8, .csv or .xlsx.")
    entries = _column(text, path)
    yield f"{path}, line", list(enumerate(text.splitlines(), 1)) if entries is None else entries


def _workbook_entries(content: bytes, path: Path) -> Iterator[tuple[str, Entries]]:
    """Of each sheet that has URLs. A sheet of notes that names one is left out, if another has a URL heading."""
    sheets = {
        f"{path}, sheet {name!r}": _below_headings(list(enumerate(cells, 1)))
        for name, cells in read_sheets(content, path).items()
    }
    headed = {place: (headings, body) for place, (headings, body) in sheets.items() if headings}
    for place, (headings, body) in (headed or sheets).items():
        if headings:
            yield f"{place}, row", _cells(body, _choose(headings, body, place))
        elif any(as_url(cell) for _, row in body for cell in row if cell):
            first, *others = {index for _, row in body for index, cell in enumerate(row) if cell}
            if others:
                raise _no_heading(place)
            yield f"{place}, row", _cells(body, first)


def _column(text: str, path: Path) -> Entries | None:
    """The cells under a spreadsheet's URL heading. None for a list that has no such heading."""
    readings = [_below_headings(_split(text, delimiter, path)) for delimiter in ",;\t"]
    headings, body = max(readings, key=lambda reading: len(reading[0]))
    if headings:
        return _cells(body, _choose(headings, body, str(path)))
    first_rows = (row for _, rows in readings for _, row in rows[:1] if not SCHEME.match(row[0]))
    if path.suffix.lower() != ".txt" and any(sum(map(bool, row)) > 1 for row in first_rows):
        raise _no_heading(str(path))
    return None


def _no_heading(place: str) -> UsageError:
    return UsageError(f"{place} has several columns, and none is headed `url`. Give the URLs' column that heading.")


def _cells(body: Rows, index: int) -> Entries:
    return [(number, row[index]) for number, row in body if index < len(row)]


def _is_data(row: list[str]) -> bool:
    """A lone # heads a column of numbers, and starts no comment."""
    return bool(row) and (not row[0].startswith("#") or (row[0] == "#" and any(map(URL_HEADING.fullmatch, row))))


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
    exact = [index for index in columns if headings[index].lower() in ("url", "urls")]
    filled = [index for index in columns if any(as_url(row[index]) for _, row in body[:20] if index < len(row))]
    chosen = exact or filled or columns[:1]
    if len(chosen) > 1:
        names = " and ".join(repr(headings[index]) for index in chosen)
        raise UsageError(f"{place} has URLs under {names}. Head only the one to crawl `url`.")
    return chosen[0]
