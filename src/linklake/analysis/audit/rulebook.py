"""Reads the rule files, and writes them into the views `audit` and `audit_rules`.

A rule file starts with comments that give its severity, meaning and fix, and what it needs of a crawl (see
views/_audit_gaps.sql). Its query reads the steps of views/audit.sql. It gives url and detail, and may give target_url
and text. `-- per: link` marks a rule of which a page can have one finding for each target_url.
`-- about: links` marks one that `check` applies.
"""

import difflib
import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from linklake.errors import UsageError
from linklake.lake.catalog import literal

SEVERITIES = ("error", "warning", "notice")
FIELD = re.compile(r"^-- (severity|meaning|fix|needs|per|about): (.*)\n", re.M)
BLANK = re.compile(r"\{([a-z_]+)\}")


class Rule(NamedTuple):
    name: str
    severity: str
    meaning: str
    fix: str
    needs: list[str]
    query: str
    per: str = "page"
    about: str = "content"


@cache
def rules() -> tuple[Rule, ...]:
    """The most severe first."""
    found = map(_read, Path(__file__).with_name("rules").glob("*.sql"))
    return tuple(sorted(found, key=lambda rule: (SEVERITIES.index(rule.severity), rule.name)))


@cache
def rule_named(name: str) -> Rule:
    by_name = {rule.name: rule for rule in rules()}
    if name not in by_name:
        close = difflib.get_close_matches(name, by_name, 1)
        fix = f"Did you mean {close[0]}?" if close else f"The rules are {', '.join(sorted(by_name))}."
        raise UsageError(f"There is no rule {name!r}. {fix}")
    return by_name[name]


def _read(path: Path) -> Rule:
    text = path.read_text(encoding="utf-8")
    fields = dict(FIELD.findall(text))
    needs = re.findall(r"\w+", fields.pop("needs", ""))
    return Rule(path.stem, needs=needs, query=FIELD.sub("", text), **fields)


def fill_in(view: str, views: Mapping[str, Path], only: Collection[str] | None = None) -> str:
    """A view's SQL, with its blanks filled in: {findings}, {rules}, and the name of any of these views."""
    chosen = [rule for rule in rules() if only is None or rule.name in only]
    findings = (f"select '{r.name}' as rule, '{r.severity}' as severity, * from (\n{r.query})" for r in chosen)
    rows = (f"({n}, {', '.join(map(literal, rule[:4]))}, {rule.needs}::varchar[])" for n, rule in enumerate(chosen))
    own = {"findings": "\nunion all by name\n".join(findings), "rules": ",\n".join(rows)}
    return BLANK.sub(lambda blank: own.get(blank[1]) or views[blank[1]].read_text(encoding="utf-8"), view)
