"""Seeds as people give them: URLs, bare domains, and files of either."""

import base64
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ada_url import URL

from linklake.errors import UsageError
from linklake.inputs import workbooks
from linklake.inputs.lists import SCHEME, as_url, list_entries, no_url, read_list, with_scheme, without_login
from linklake.urls.normalize import origin_of

Seed = str | os.PathLike[str]
LIST_SUFFIXES = (".txt", ".csv", ".tsv", *workbooks.SUFFIXES)
SAVED_ROWS = ".linklake-seeds"  # the suffix of a file from `save_rows`


class SeedRow(NamedTuple):
    input: str  # as it was given, less any user and password
    url: str | None  # None for a bad row


def read_seeds(seeds: Iterable[Seed], logins: dict[str, str], keep_session_ids: bool = False) -> list[str]:
    return distinct_urls(read_seed_rows(seeds, logins, keep_session_ids))


def read_seed_rows(
    seeds: Iterable[Seed],
    logins: dict[str, str],
    keep_session_ids: bool = False,
    skip_bad: bool = False,
    may_be_empty: bool = False,
) -> list[SeedRow]:
    """Every row, in order. A password in one moves to `logins`, as an Authorization value by origin."""
    rows: list[SeedRow] = []
    for seed in seeds:
        if str(seed).endswith(SAVED_ROWS) and is_file(seed):
            rows += _saved_rows(Path(seed))
            continue
        rows += seed_rows(_entries(seed), logins, keep_session_ids, skip_bad)
    if not (any(row.url for row in rows) or may_be_empty):
        raise UsageError("There is no seed. Give a URL, a domain, a file with one on each line, or --seed-query.")
    return rows


def seed_rows(
    entries: Iterable[tuple[str, str]], logins: dict[str, str], keep_session_ids: bool, skip_bad: bool
) -> Iterator[SeedRow]:
    """Each entry comes after a phrase that says where it stands."""
    for where, text in entries:
        if not (url := as_url(text, keep_session_ids)) and not skip_bad:
            raise UsageError(f"{no_url(where, text)} To crawl the other seeds, pass --skip-bad-seeds.")
        if url and "@" in text and (typed := URL(with_scheme(text))).username:
            login = unquote_to_bytes(f"{typed.username}:{typed.password}")
            logins[origin_of(url)] = "Basic " + base64.b64encode(login).decode()
        yield SeedRow(without_login(text), url)


def distinct_urls(rows: Iterable[SeedRow]) -> list[str]:
    return list(dict.fromkeys(row.url for row in rows if row.url))


def is_file(seed: Seed) -> bool:
    """A folder may well be named after the domain that is crawled into it."""
    if not isinstance(seed, str):
        return True
    path = os.path.expanduser(seed)  # noqa: PTH111 - these take any text, where Path's methods may raise
    exists = os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112
    return (exists or seed.lower().endswith(LIST_SUFFIXES)) and not SCHEME.match(seed)


def save_rows(rows: list[SeedRow], folder: Path) -> Path:
    """A file that gives exactly these rows again, whatever text they hold."""
    (path := folder / f"rows{SAVED_ROWS}").write_text(json.dumps(rows), encoding="ascii")
    return path


def _saved_rows(path: Path) -> Iterator[SeedRow]:
    return (SeedRow(*row) for row in json.loads(path.read_bytes()))


def _entries(seed: Seed) -> Iterable[tuple[str, str]]:
    if str(seed) == "-":
        return list_entries(sys.stdin.buffer.read(), Path("standard input"))
    if is_file(seed):
        return read_list(Path(seed))
    # An argument in another encoding than the locale's has lone surrogates, which cannot be stored.
    return [("The seed", str(seed).strip().encode(errors="replace").decode())]
