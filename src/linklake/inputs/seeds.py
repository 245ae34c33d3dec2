"""Seeds as people give them: URLs, bare domains, and files of either."""

import base64
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ada_url import URL

from linklake.credentials import REMOVED
from linklake.errors import UsageError
from linklake.inputs import workbooks
from linklake.inputs.lists import SCHEME, Listed, as_url, list_entries, no_url, read_list, with_scheme, without_login
from linklake.urls.normalize import normalize, origin_of, resolve, target_of
from linklake.urls.parameters import Parameters

Seed = str | os.PathLike[str]
LIST_SUFFIXES = (".txt", ".csv", ".tsv", *workbooks.SUFFIXES)
SAVED_ROWS = ".linklake-seeds"  # the suffix of a file from `save_rows`
PATH = re.compile(r"/(?![/\\])")


class SeedRow(NamedTuple):
    input: str  # as it was given, less any user and password
    url: str | None  # None for a bad row
    expected: str | None = None  # the URL or path at which its redirects should end; else as it was given

    def expected_end(self, parameters: Parameters) -> str | None:
        """In the spelling that the crawl gives to the target of the seed's redirect."""
        if not (self.url and self.expected and (PATH.match(self.expected) or as_url(self.expected))):
            return self.expected
        url = normalize(self.expected, self.url, parameters=parameters, kept_from=self.url)
        return target_of(url) if url and PATH.match(self.expected) else url


def read_seeds(seeds: Iterable[Seed], logins: dict[str, str]) -> list[str]:
    return distinct_urls(read_seed_rows(seeds, logins))


def read_seed_rows(
    seeds: Iterable[Seed], logins: dict[str, str], skip_bad: bool = False, may_be_empty: bool = False
) -> list[SeedRow]:
    """Every row, in order. A password in one moves to `logins`, as an Authorization value by origin."""
    rows: list[SeedRow] = []
    for seed in seeds:
        if str(seed).endswith(SAVED_ROWS) and is_file(seed):
            rows += _saved_rows(Path(seed))
            continue
        rows += seed_rows(_entries(seed), logins, skip_bad)
    if not (any(row.url for row in rows) or may_be_empty):
        raise UsageError("There is no seed. Give a URL, a domain, a file with one on each line, or --seed-query.")
    return rows


def seed_rows(entries: Iterable[Listed], logins: dict[str, str], skip_bad: bool) -> Iterator[SeedRow]:
    for where, text, expected in entries:
        if not (url := as_url(text)) and not skip_bad:
            raise UsageError(f"{no_url(where, text)} To crawl the other seeds, pass --skip-bad-seeds.")
        if url and "@" in text and (typed := URL(with_scheme(text))).username not in ("", REMOVED):
            login = unquote_to_bytes(f"{typed.username}:{typed.password}")
            logins[origin_of(url)] = "Basic " + base64.b64encode(login).decode()
        yield SeedRow(without_login(text), url, _expected_url(expected, url) if expected and url else None)


def _expected_url(text: str, seed: str) -> str:
    """A path stays one, since it holds on the seed's site with either scheme, and with or without www."""
    href = text if text.startswith("/") else as_url(text)
    if not (url := href and resolve(href, seed)):
        return without_login(text)
    return target_of(url) if PATH.match(text) else url


def distinct_urls(rows: Iterable[SeedRow]) -> list[str]:
    return list(dict.fromkeys(row.url for row in rows if row.url))


def bare_urls(rows: Iterable[SeedRow]) -> list[str]:
    return [row.url for row in rows if row.url and not SCHEME.match(row.input)]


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


def _entries(seed: Seed) -> Iterable[Listed]:
    if str(seed) == "-":
        return list_entries(sys.stdin.buffer.read(), Path("standard input"))
    if is_file(seed):
        return read_list(Path(seed))
    # An argument in another encoding than the locale's has lone surrogates, which cannot be stored.
    return [Listed("The seed", str(seed).strip().encode(errors="replace").decode())]
