"""Seeds as people give them: URLs, bare domains, and files of either."""

import base64
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ada_url import URL
from w3lib.encoding import html_to_unicode

from linklake.credentials import without_password
from linklake.errors import UsageError
from linklake.web.urls import host_of, normalize

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.I)
HOST_NAME = re.compile(r"([\w-]+\.)+[\w-]+|localhost|\[.*\]")
URL_HEADING = re.compile(r"(\w+[ _-])?(url|uri|link|address|web ?site|site|domain|host|seed|homepage)s?", re.I)

Seed = str | os.PathLike[str]


def read_seeds(seeds: Iterable[Seed], logins: dict[str, str], sessions: bool = False) -> list[str]:
    """The distinct URLs, in order. A password in one moves to `logins`, as an Authorization value by host."""
    urls: dict[str, None] = {}
    for seed in seeds:
        for where, text in read_list(Path(seed)) if is_file(seed) else [("The seed", str(seed).strip())]:
            if not (url := as_url(text, sessions)):
                raise UsageError(
                    f"{where} {without_password(text)[:200]!r} is no URL. "
                    "Write it as https://example.com/ or example.com."
                )
            urls[url] = None
            if "@" in text and (typed := URL(_with_scheme(text))).username:
                login = unquote_to_bytes(f"{typed.username}:{typed.password}")
                logins[host_of(url)] = "Basic " + base64.b64encode(login).decode()
    if not urls:
        raise UsageError("There is no seed. Give a URL, a domain, or a file with one on each line.")
    return list(urls)


def is_file(seed: Seed) -> bool:
    return not isinstance(seed, str) or (seed.lower().endswith((".txt", ".csv", ".tsv")) and not SCHEME.match(seed))


def as_url(text: str, sessions: bool = False) -> str | None:
    if SCHEME.match(text):  # a second URL on the line would pass as the first one's path
        return None if re.search(r"[\s,;]https?://|\t", text.partition("?")[0]) else normalize(text, sessions=sessions)
    url = None if re.search(r"[\s@]", text.partition("/")[0]) else normalize(_with_scheme(text), sessions=sessions)
    # Bare, "2024" would be the address 0.0.7.232 and "/etc/hosts" a page on the host "etc".
    named = url and HOST_NAME.fullmatch(host_of(url)) and not text.startswith(("/", "."))
    return url if url and named and (not host_of(url)[-1].isdigit() or text.startswith(host_of(url))) else None


def read_list(path: Path) -> Iterator[tuple[str, str]]:
    """The entries of a list, each after a phrase that says where it stands."""
    try:
        text = html_to_unicode(None, path.expanduser().read_bytes())[1]
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path; a URL needs https://.") from None
    entries = _column(text, path) if path.suffix.lower() in (".csv", ".tsv") else None
    for number, entry in entries or enumerate(text.splitlines(), 1):
        entry = re.sub(r"(^|\s)#.*", "", entry.strip().strip("\u200b\ufeff")).strip().strip("\"'“”")
        if entry.strip(",;"):
            yield f"{path}, line {number}:", entry


def _with_scheme(text: str) -> str:
    return text if SCHEME.match(text) else f"https://{text}"


def _column(text: str, path: Path) -> list[tuple[int, str]] | None:
    """The cells under a spreadsheet's URL heading, with their line numbers. None if no row holds a heading."""
    for delimiter in "\t;,":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from None
        for start, (_, headings) in enumerate(rows[:20], 1):
            if any(SCHEME.match(cell) for cell in headings):
                break
            if columns := [index for index, cell in enumerate(headings) if URL_HEADING.fullmatch(cell)]:
                if len(headings) == 1 and delimiter != "," and any(d in text for d in ";,"):
                    break  # a title, or the wrong delimiter
                body = [(n, row) for n, row in rows[start:] if row != headings and row and row[0][:1] != "#"]
                index = _choose(columns, headings, body, path)
                return [(number, row[index] if index < len(row) else "") for number, row in body] or [(0, "")]
    if re.search(r"[\t;,]", text.partition("\n")[0].partition("?")[0].rstrip("\t;,\r")) and text[0] != "#":
        raise UsageError(f"{path} has several columns, and none is headed `url`. Give the URLs' column that heading.")
    return None


def _choose(columns: list[int], headings: list[str], body: list[tuple[int, list[str]]], path: Path) -> int:
    """Of several likely columns, the one called `url`, else the only one that holds URLs."""
    exact = [index for index in columns if headings[index].lower() in ("url", "urls")]
    filled = [index for index in columns if any(as_url(row[index]) for _, row in body[:20] if index < len(row))]
    chosen = exact or filled or columns[:1]
    if len(chosen) > 1:
        names = " and ".join(repr(headings[index]) for index in chosen)
        raise UsageError(f"{path} has URLs under {names}. Head only the one to crawl `url`.")
    return chosen[0]
