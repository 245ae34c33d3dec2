"""Lists of URLs as people type them and spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from w3lib.encoding import html_to_unicode

from linklake.credentials import without_password
from linklake.errors import UsageError
from linklake.urls.normalize import host_of, normalize

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
HOST_NAME = re.compile(r"([\w-]+\.)+[\w-]+|localhost|\[.*\]")
URL_HEADING = re.compile(r"(\w+[ _-])?(url|uri|link|address|web ?site|site|domain|host|seed|homepage)s?", re.I)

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
    shown = without_password(text)[:200]
    raise UsageError(f"{where} {shown!r} is no URL. Write it as https://example.com/ or example.com.")


def with_scheme(text: str) -> str:
    return text if SCHEME.match(text) else f"https://{text}"


def read_text(path: Path) -> str:
    try:
        return html_to_unicode(None, path.expanduser().read_bytes())[1]
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_list(path: Path) -> Iterator[tuple[str, str]]:
    """The entries of a list, each after a phrase that says where it stands."""
    text = read_text(path)
    entries = _column(text, path)
    for number, entry in enumerate(text.splitlines(), 1) if entries is None else entries:
        entry = re.sub(r"(^|\s)#.*", "", entry.strip().strip("\u200b\ufeff\x1a")).strip().strip("\"'“”")
        if entry.strip(",;"):
            yield f"{path}, line {number}:", entry


def _column(text: str, path: Path) -> list[tuple[int, str]] | None:
    """The cells under a spreadsheet's URL heading. None for a list that has no such heading."""
    readings = [_split(text, delimiter, path) for delimiter in ",;\t"]
    headings, body = max(readings, key=lambda reading: len(reading[0]))
    if headings:
        index = _choose(headings, body, path)
        return [(number, row[index]) for number, row in body if index < len(row)]
    first_rows = (row for _, rows in readings for _, row in rows[:1] if not SCHEME.match(row[0]))
    if path.suffix.lower() != ".txt" and any(sum(map(bool, row)) > 1 for row in first_rows):
        raise UsageError(f"{path} has several columns, and none is headed `url`. Give the URLs' column that heading.")
    return None


def _split(text: str, delimiter: str, path: Path) -> tuple[list[str], Rows]:
    """The last row with a URL heading above the first URL, and the rows below it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if row and row[0][:1] != "#"]
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}. Give one URL on each line.") from None
    above = itertools.takewhile(lambda row: not any(map(as_url, row[1])), rows)
    for start, (_, headings) in reversed(list(enumerate(above, 1))):
        if any(map(URL_HEADING.fullmatch, headings)):
            return headings, [row for row in rows[start:] if row[1] != headings]
    return [], rows


def _choose(headings: list[str], body: Rows, path: Path) -> int:
    """Of several likely columns, the one called `url`, else the only one that holds URLs."""
    columns = [index for index, heading in enumerate(headings) if URL_HEADING.fullmatch(heading)]
    exact = [index for index in columns if headings[index].lower() in ("url", "urls")]
    filled = [index for index in columns if any(as_url(row[index]) for _, row in body[:20] if index < len(row))]
    chosen = exact or filled or columns[:1]
    if len(chosen) > 1:
        names = " and ".join(repr(headings[index]) for index in chosen)
        raise UsageError(f"{path} has URLs under {names}. Head only the one to crawl `url`.")
    return chosen[0]
