"""The findings that --skip-rule, --skip-url and a baseline leave out, and the baseline's entries that are fixed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from linklake.analysis.audit.baselines import Entry, NameOf, entry_of, read_baseline
from linklake.analysis.audit.rulebook import rule_named
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, statement
from linklake.settings import Settings
from linklake.urls.normalize import upper_escapes

SHOWN = 100  # of the fixed entries


class Skips(NamedTuple):
    rules: Collection[str] = ()
    urls: Collection[re.Pattern[str]] = ()
    baseline: frozenset[Entry] | None = None
    as_shown: NameOf = str  # a pattern sees a URL as the user does

    @classmethod
    def of(cls, settings: Settings) -> "Skips":
        """Raises UsageError for a rule that does not exist, and for a file that is no baseline."""
        names = [rule_named(name.strip()).name for given in settings.skip_rule for name in given.split(",")]
        patterns = [re.compile(upper_escapes(pattern)) for pattern in settings.skip_url]
        return cls(names, patterns, read_baseline(settings.baseline) if settings.baseline else None)

    @property
    def flags(self) -> list[str]:
        """Those that were given."""
        given = {"--skip-rule": self.rules, "--skip-url": self.urls, "--baseline": self.baseline is not None}
        return [flag for flag, value in given.items() if value]


@dataclass
class Skipped:
    """Takes the findings one by one, and counts those that are left out."""

    skips: Skips
    by_flag: dict[str, int] = field(init=False)
    by_rule: Counter[str] = field(default_factory=Counter)
    fixed: list[str] = field(default_factory=list)
    unchecked: int = 0  # entries of the baseline

    def __post_init__(self) -> None:
        self.by_flag, self._unmatched = dict.fromkeys(self.skips.flags, 0), set(self.skips.baseline or ())

    def takes(self, url: str, rule: str, target_url: str | None, name_of: NameOf) -> bool:
        entries = {entry_of(url, rule, target_url, name_of), entry_of(url, rule, target_url, str)}
        self._unmatched -= entries
        places = [name for each in (url, target_url) if each for name in (self.skips.as_shown(each), name_of(each))]
        if rule in self.skips.rules:
            flag = "--skip-rule"
        elif any(pattern.search(place) for pattern in self.skips.urls for place in places):
            flag = "--skip-url"
        elif not entries.isdisjoint(self.skips.baseline or ()):
            flag = "--baseline"
        else:
            return False
        self.by_flag[flag] += 1
        self.by_rule[rule] += 1
        return True

    def find_fixed(self, catalog: Catalog, checked: Collection[str], condition: str, name_of: NameOf) -> None:
        """An entry without a finding is fixed only if this crawl could have found it."""
        if not self._unmatched:
            return
        rows = catalog.execute(statement("analysis/audit/looked_at", condition=condition)).fetchall()
        is_clear = {name: clear for url, clear, _ in rows for name in (url, name_of(url))}
        whole = {_site_of(name) for url, _, is_whole in rows if is_whole for name in (url, name_of(url))}
        self.fixed = sorted(
            str(entry)
            for entry in self._unmatched
            if entry.rule in checked
            and is_clear.get(entry.page, _site_of(entry.page) in whole)
            and is_clear.get(entry.target.partition("#")[0], True)
        )
        self.unchecked = len(self._unmatched) - len(self.fixed)

    def lines(self) -> Iterator[str]:
        if self.by_flag:
            numbers = ", ".join(f"{number:,} by {flag}" for flag, number in self.by_flag.items())
            yield f"Skipped {count(self.by_rule.total(), 'finding')}: {numbers}."
        yield from (f"Fixed, and can leave the baseline: {entry}" for entry in self.fixed[:SHOWN])
        if len(self.fixed) > SHOWN:
            yield f"Fixed: {len(self.fixed) - SHOWN:,} more. --save-baseline writes the file without them."
        if self.unchecked:
            yield f"Not looked at this time: {count(self.unchecked, 'line')} of the baseline."


def _site_of(name: str) -> str:
    """Empty for a path."""
    return "" if name.startswith("/") else "/".join(name.split("/")[:3])
