"""A baseline: a text file of accepted findings. An entry has no line number and no detail, since edits change those."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from linklake.analysis.audit.rulebook import rule_named
from linklake.errors import UsageError
from linklake.inputs.lists import read_text
from linklake.lake.catalog import Catalog
from linklake.urls.normalize import origin_of

HEADING = "# Findings that linklake accepts, one a line: PAGE RULE [TARGET]. Written by --save-baseline."
PLACE = r"(?:/|https?://)\S*"
ENTRY = re.compile(rf"({PLACE})\s+([a-z][a-z0-9_]*)(?:\s+(\S+))?")
COMMENT = re.compile(r"(^|\s)#.*")
BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069]")
HOMES = """
    select distinct site_of(url) from urls
    where depth = 0 and via in ('seed', 'redirect')
        and (select count(distinct site_of(url)) = 1 from urls where via = 'seed' and url not in (from _passed_over))
"""

NameOf = Callable[[str], str]  # how a baseline writes a URL


class Entry(NamedTuple):
    page: str
    rule: str
    target: str = ""

    def __str__(self) -> str:
        return " ".join(self).strip()


def entry_of(url: str, rule: str, target_url: str | None, name_of: NameOf) -> Entry:
    """The target counts where a page can have several findings of the rule."""
    target = name_of(target_url) if target_url and rule_named(rule).per == "link" else ""
    return Entry(name_of(url), rule, BLANK.sub(lambda blank: quote(blank[0]), target))


def site_names(catalog: Catalog) -> NameOf:
    """The URLs of a crawl's only site are paths, so that its baseline also holds at another address."""
    homes = set() if catalog.monitored else {origin for (origin,) in catalog.execute(HOMES).fetchall()}
    return lambda url: url.removeprefix(origin_of(url)) if url.startswith("http") and origin_of(url) in homes else url


def read_baseline(path: Path) -> frozenset[Entry]:
    entries = set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (line := COMMENT.sub("", line.strip("\ufeff\u200b\x1a")).strip()):
            continue
        if not (match := ENTRY.fullmatch(line)):
            raise UsageError(
                f"{path}, line {number}: {line[:200]!r} is no entry of a baseline. "
                "Write it as PAGE RULE [TARGET], or write the file again with --save-baseline."
            )
        entries.add(Entry(*match.groups("")))
    return frozenset(entries)


def baseline_text(entries: Iterable[Entry]) -> str:
    return "".join(f"{line}\n" for line in [HEADING, *sorted(set(map(str, entries)))])
