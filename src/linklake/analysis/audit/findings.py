"""A lake's findings, worked out once, and in words."""

from collections.abc import Iterator
from typing import Any

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.wording import count
from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog

EXAMPLES = 3
RANK = f"list_position({list(SEVERITIES)}, severity)"
SUMMARY = f"""
    select rule, severity, coalesce(findings, 0) as findings, coalesce(pages, 0) as pages,
        checked, why_not, left_out, meaning, fix
    from audit_rules
    left join (select rule, count(*) as findings, count(distinct url) as pages from _findings group by 1) using (rule)
    order by {RANK}, findings desc, rule
"""


class Findings:
    """They are in the temporary table _findings, by rank, and their numbers by rule in _findings_by_rule."""

    def __init__(self, catalog: Catalog, condition: str = "true") -> None:
        self.catalog = catalog
        catalog.retrying(lambda: self._read(condition))
        self.rules = catalog.rows("from _findings_by_rule")

    def _read(self, condition: str) -> None:
        self.catalog.execute(f"create or replace temp table _findings as from audit where {condition}")
        self.catalog.execute(f"create or replace temp table _findings_by_rule as {SUMMARY}")
        ((self.crawl_gap,),) = self.catalog.execute("select why_not from _audit_gaps where need = 'crawl'").fetchall()

    def __str__(self) -> str:
        totals = {severity: self._total((severity,)) for severity in SEVERITIES}
        found = ", ".join(count(number, severity) for severity, number in totals.items())
        if self.crawl_gap:
            return f"{self.crawl_gap} No rule is checked in full. So far: {found}."
        unchecked = sum(not rule["checked"] for rule in self.rules)
        return f"Audit: {found}." + (f" Not checked: {count(unchecked, 'rule')}." if unchecked else "")

    def lines(self, examples: int = EXAMPLES) -> Iterator[str]:
        """Each rule with findings, then those without, then what was not looked at."""
        yield str(self)
        for rule in self.rules:
            if rule["findings"]:
                yield from self._of_rule(rule, examples)
        if clean := [rule["rule"] for rule in self.rules if rule["checked"] and not rule["findings"]]:
            yield from ("", f"No findings: {', '.join(clean)}.")
        yield from self._gaps("Not checked:", "why_not")
        yield from self._gaps("Checked in part:", "left_out")

    def require_none(self, severity: str | None) -> None:
        """Of this severity or a higher one. A crawl that has not finished does not pass either."""
        if severity is None:
            return
        failing = at_least(severity)
        if number := self._total(failing):
            ((rule, url, detail),) = self.catalog.execute("select rule, url, detail from _findings limit 1").fetchall()
            raise CrawlError(
                f"The audit has {count(number, 'finding')} of severity {' or '.join(failing)}, "
                f"such as {rule} on {url} ({detail}). `linklake audit` lists them."
            )
        if self.crawl_gap:
            raise CrawlError(f"{self.crawl_gap} So the audit cannot pass --fail-on {severity}.")

    def _total(self, severities: tuple[str, ...]) -> int:
        return sum(rule["findings"] for rule in self.rules if rule["severity"] in severities)

    def _of_rule(self, rule: dict[str, Any], examples: int) -> Iterator[str]:
        yield ""
        numbers = f"{count(rule['findings'], 'finding')} on {count(rule['pages'], 'page')}"
        yield f"{rule['severity']}: {rule['rule']}, {numbers}"
        yield f"  {rule['meaning']}"
        yield f"  Fix: {rule['fix']}"
        query = "select url, detail from _findings where rule = ? limit ?"
        yield from (
            f"    {url}  {detail}" for url, detail in self.catalog.execute(query, [rule["rule"], examples]).fetchall()
        )
        if rule["findings"] > examples:
            yield f"    and {rule['findings'] - examples:,} more"

    def _gaps(self, heading: str, column: str) -> Iterator[str]:
        by_reason: dict[str, list[str]] = {}
        for rule in self.rules:
            if rule[column]:
                by_reason.setdefault(rule[column], []).append(rule["rule"])
        if by_reason:
            yield from ("", heading)
        for reason, names in by_reason.items():
            yield f"  {'every rule' if len(names) == len(self.rules) else ', '.join(names)}: {reason}"


def at_least(severity: str) -> tuple[str, ...]:
    return SEVERITIES[: SEVERITIES.index(severity) + 1]
