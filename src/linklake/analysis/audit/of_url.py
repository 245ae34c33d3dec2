"""The findings on one page, and those of other pages that are about its URL, in words."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from linklake.analysis.audit.findings import NOT_JUDGED
from linklake.analysis.audit.rulebook import SEVERITIES, rule_named
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, literal

SHOWN_SOURCES = 10
# Any other URL has no answer to judge.
IS_AUDITED = "state = 'fetched' or via = 'seed' or _is_unreachable(reason, detail)"


def findings_of(catalog: Catalog, url: str) -> list[str]:
    """In the latest crawl. Nothing, for a URL that the audit has not looked at."""
    mine = f"url = {literal(url)}"
    if not catalog.rows(f"select url from urls where {mine} and ({IS_AUDITED})"):
        return []
    ways_to_it = f"select {literal(url)} union select url from redirect_chains where final_url = {literal(url)}"
    rows = catalog.rows(f"from audit where {mine} or split_part(target_url, '#', 1) in ({ways_to_it})")
    own = [row for row in rows if row["url"] == url]
    others = [row for row in rows if row["url"] != url and rule_named(row["rule"]).per == "link"]
    return [*_on_it(own), *_gaps(catalog, mine), *_about_it(others)]


def _on_it(rows: list[dict[str, Any]]) -> Iterator[str]:
    numbers = {severity: sum(row["severity"] == severity for row in rows) for severity in SEVERITIES}
    totals = ", ".join(count(number, severity) for severity, number in numbers.items() if number)
    yield f"Findings on it: {totals or 'none'}."
    rows.sort(key=lambda row: (SEVERITIES.index(row["severity"]), row["rule"]))
    for (severity, rule), found in groupby(rows, itemgetter("severity", "rule")):
        yield f"  {severity}: {rule}. {rule_named(rule).fix}"
        yield from (f"    {row['detail']}" for row in found)


def _gaps(catalog: Catalog, mine: str) -> Iterator[str]:
    if not (pages := catalog.rows(f"select why_not from audit_pages where {mine}")):
        return
    if why_not := pages[0]["why_not"]:
        yield f"  Its content is not judged, since it is a page {NOT_JUDGED[why_not]}."
    if unchecked := catalog.rows("select rule from audit_rules where not checked"):
        yield f"  Not checked in this crawl: {count(len(unchecked), 'rule')}. `linklake audit` says why."


def _about_it(rows: list[dict[str, Any]]) -> Iterator[str]:
    if rows:
        yield f"Findings about links to it: {len(rows):,} on {count(len({row['url'] for row in rows}), 'page')}."
    yield from (f"  {row['severity']}: {row['rule']}  {row['url']}  {row['detail']}" for row in rows[:SHOWN_SOURCES])
    if len(rows) > SHOWN_SOURCES:
        yield f"  and {len(rows) - SHOWN_SOURCES:,} more, which the view audit has"
