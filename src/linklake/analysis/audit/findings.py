"""A lake's findings, worked out once, and in words."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from linklake.analysis.audit.baselines import Entry, NameOf, entry_of, site_names
from linklake.analysis.audit.rulebook import SEVERITIES, fill_in, rule_named
from linklake.analysis.audit.skips import Skipped, Skips
from linklake.analysis.site_results import in_words, require_seen, unseen_sites
from linklake.analysis.wording import count
from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog, statement

EXAMPLES = 3
RANK = f"list_position({list(SEVERITIES)}, severity)"
SUMMARY = f"""
    select rule, severity, coalesce(findings, 0) as findings, coalesce(pages, 0) as pages,
        checked, why_not, left_out, meaning, fix
    from _rules
    left join (select rule, count(*) as findings, count(distinct url) as pages from _findings group by 1) using (rule)
    order by {RANK}, findings desc, rule
"""
NOT_JUDGED = {
    "noindex": "with noindex",
    "canonical": "with another URL as canonical",
    "refresh": "with a refresh to another URL",
    "incomplete": "not read in full",
    "needs_javascript": "empty without JavaScript (see --auto-render)",
}


class Coverage:
    """How many pages the rules about content have judged, and why not the others."""

    def __init__(self, catalog: Catalog, condition: str = "true") -> None:
        counts = dict(catalog.execute(statement("analysis/audit/coverage", condition=condition)).fetchall())
        self.judged = counts.pop("judged", 0)
        self.not_judged = {why: counts.pop(why) for why in NOT_JUDGED if why in counts}
        self.not_read = counts
        self.pages = self.judged + sum(self.not_judged.values())

    def __str__(self) -> str:
        words = f"Judged {self.judged:,} of {count(self.pages, 'page')}."
        if self.not_judged:
            words += f" Not judged: {', '.join(f'{n:,} {NOT_JUDGED[why]}' for why, n in self.not_judged.items())}."
        if self.not_judged.keys() & {"noindex", "canonical"}:
            words += " --judge-all judges pages with noindex or a canonical URL too."
        if self.not_read:
            reasons = ", ".join(f"{number:,} {why}" for why, number in self.not_read.items())
            words += f" No page came from {count(sum(self.not_read.values()), 'more URL')}: {reasons}."
        return words


def judge_all(catalog: Catalog, wanted: bool | None) -> Catalog:
    """None leaves it as the crawl's setting has it."""
    catalog.connection.execute("set variable judge_all = ?::boolean", [wanted])
    return catalog


class Findings:
    """They are in the temporary table _findings, by rank, without those that are skipped.

    `only` names the rules to apply. `name_of` is for a build folder, whose URLs with one name are one file.
    """

    def __init__(
        self,
        catalog: Catalog,
        condition: str = "true",
        skips: Skips = Skips(),  # noqa: B008 - a tuple
        only: Collection[str] | None = None,
        name_of: NameOf | None = None,
    ) -> None:
        self.catalog, self._condition, self._name_of = catalog, condition, name_of
        catalog.retrying(lambda: self._read(skips, only))

    def _read(self, skips: Skips, only: Collection[str] | None) -> None:
        catalog, condition, self.skipped = self.catalog, self._condition, Skipped(skips)
        findings, rules = (
            name if only is None else f"({fill_in(catalog.files[name].read_text('utf-8'), catalog.files, only)})"
            for name in ("audit", "audit_rules")
        )
        catalog.execute(f"create or replace temp table _findings as from {findings} where {condition}")
        catalog.execute(f"create or replace temp table _rules as from {rules}")
        ((self.crawl_gap,),) = catalog.execute("select why_not from _audit_gaps where need = 'crawl'").fetchall()
        self.coverage, self.unseen = Coverage(catalog, condition), unseen_sites(catalog)
        if self._name_of:
            self._drop(_repeats(self._rows(), self._name_of))
        if skips.flags:
            name_of = self._name_of or site_names(catalog)
            self._drop(n for n, url, rule, target in self._rows() if self.skipped.takes(url, rule, target, name_of))
            checked = [rule for (rule,) in catalog.execute("select rule from _rules where checked").fetchall()]
            self.skipped.find_fixed(catalog, checked, condition, name_of)
        self.rules = catalog.rows(SUMMARY)
        for rule in self.rules:
            rule["skipped"] = self.skipped.by_rule[rule["rule"]]

    def _rows(self) -> list[tuple[Any, ...]]:
        return self.catalog.execute("select rowid, url, rule, target_url from _findings").fetchall()

    def _drop(self, numbers: Iterable[int]) -> None:
        listed = ",".join(map(str, numbers))  # DuckDB takes a long list slowly
        self.catalog.execute(
            "delete from _findings where rowid in (select try_cast(unnest(split(?, ',')) as bigint))", [listed]
        )

    def entries(self) -> set[Entry]:
        """For a baseline."""
        name_of = self._name_of or self.catalog.retrying(lambda: site_names(self.catalog))
        return {entry_of(url, rule, target_url, name_of) for _, url, rule, target_url in self._rows()}

    def __str__(self) -> str:
        totals = {severity: self.total((severity,)) for severity in SEVERITIES}
        found = ", ".join(count(number, severity) for severity, number in totals.items())
        if self.crawl_gap:
            return f"{self.crawl_gap} No rule about pages is checked in full. So far: {found}."
        unchecked = sum(not rule["checked"] for rule in self.rules)
        return f"Audit: {found}." + (f" Not checked: {count(unchecked, 'rule')}." if unchecked else "")

    def lines(self, examples: int = EXAMPLES) -> Iterator[str]:
        """Each rule with findings, then those without, then what was not looked at."""
        yield from [f"Not seen: {in_words(self.unseen)}."] if self.unseen else []
        yield from (str(self), str(self.coverage), *self.skipped.lines())
        for rule in self.rules:
            if rule["findings"]:
                yield from self._of_rule(rule, examples)
        if clean := [
            rule["rule"] for rule in self.rules if rule["checked"] and not (rule["findings"] or rule["skipped"])
        ]:
            yield from ("", f"No findings: {', '.join(clean)}.")
        if self.skipped.by_rule:
            yield from (
                "",
                f"Skipped: {', '.join(f'{n:,} of {rule}' for rule, n in sorted(self.skipped.by_rule.items()))}.",
            )
        yield from self._gaps("Not checked:", "why_not")
        yield from self._gaps("Checked in part:", "left_out")

    def require_none(self, severity: str | None) -> None:
        """Of this severity or a higher one. A crawl that has not finished does not pass either."""
        if severity is None:
            return
        failing = at_least(severity)
        if number := self.total(failing):
            ((rule, url, detail),) = self.catalog.execute("select rule, url, detail from _findings limit 1").fetchall()
            raise CrawlError(
                f"The audit has {count(number, 'finding')} of severity {' or '.join(failing)}, "
                f"such as {rule} on {url} ({detail}). `linklake audit` lists them."
            )
        self.require_whole(severity)
        if why_not := next(rule["why_not"] for rule in self.rules if rule["rule"] == "broken_link"):
            raise CrawlError(f"{why_not} So the audit cannot pass --fail-on {severity}.")

    def has_any(self, severity: str | None) -> bool:
        return severity is not None and self.total(at_least(severity)) > 0

    def require_whole(self, severity: str | None) -> None:
        """That the crawl has seen what findings of this severity rest on."""
        if severity is None:
            return
        if self.crawl_gap:
            raise CrawlError(f"{self.crawl_gap} So the audit cannot pass --fail-on {severity}.")
        require_seen(self.unseen, severity)
        is_about_content = severity != "error" and any(rule_named(r["rule"]).about == "content" for r in self.rules)
        if is_about_content and self.coverage.not_judged and not self.coverage.judged:
            raise CrawlError(f"{self.coverage} So the audit cannot pass --fail-on {severity}.")

    def total(self, severities: tuple[str, ...]) -> int:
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


def _repeats(rows: list[tuple[Any, ...]], name_of: NameOf) -> Iterator[int]:
    """Of the findings that a file has again under another of its URLs, or for being a copy of itself."""
    first_url: dict[Entry, str] = {}
    for number, url, rule, target_url in rows:
        entry = entry_of(url, rule, target_url, name_of)
        is_itself = target_url and not entry.target and name_of(target_url) == entry.page
        if is_itself or first_url.setdefault(entry, url) != url:
            yield number


def at_least(severity: str) -> tuple[str, ...]:
    return SEVERITIES[: SEVERITIES.index(severity) + 1]
