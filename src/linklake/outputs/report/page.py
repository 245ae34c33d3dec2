"""Asks the lake the report's questions, and fills in the template."""

from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.connection import AnalysisCatalog
from linklake.analysis.diff import why_no_comparison
from linklake.analysis.summary import REASONS, Summary, current_summaries
from linklake.analysis.wording import count
from linklake.lake.catalog import Catalog, open_database
from linklake.outputs.report import text
from linklake.outputs.report.columns import in_columns
from linklake.outputs.report.lists import CAP, UrlList, sql_of, url_lists
from linklake.outputs.report.shared_views import computed_once, shared_views

TABLES = {"statuses": 100, "depths": 100, "hosts": 1000, "folders": 100, "top_pages": 15, "domain_graph": 500}  # rows
LEFT_OUT_CAP = 1000


class Answer(NamedTuple):
    rows: list[dict[str, Any]]
    total: int


def render(catalog: Catalog) -> str:
    with computed_once(catalog, shared_views(catalog)):
        return _template().render(_contents(catalog))


def _contents(catalog: Catalog) -> dict[str, Any]:
    summaries = current_summaries(catalog)
    no_comparison = why_no_comparison(catalog)
    changes = {} if no_comparison else url_lists(catalog, "changes")
    findings = url_lists(catalog, "audit")
    return dict(
        _overview(catalog),
        severities=SEVERITIES,
        summaries=summaries,
        complete=bool(summaries) and all(map(_is_complete, summaries)),
        rules=_rules(catalog, findings),
        findings=findings,
        no_comparison=no_comparison,
        changes=changes,
        not_rechecked=_not_rechecked(catalog) if "not_revisited" in changes and not catalog.monitored else None,
        left_out=url_lists(catalog, "left_out", LEFT_OUT_CAP),
        tables={name: _answer(catalog, name, limit) for name, limit in TABLES.items()},
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": text.cell, "link": text.link, "with_link": text.with_link, "counted": count}
    environment.globals |= {"sql_of": sql_of, "in_columns": in_columns, "reasons": REASONS, "cap": CAP}
    return environment.get_template("page.html")


def _overview(catalog: Catalog) -> dict[str, Any]:
    return catalog.rows("""
        select
            count(*) as pages,
            strftime(max(fetched_at), '%-d %B %Y, %H:%M UTC') as time,
            (select count(*) from links) as links,
            coalesce((select seeds from crawls semi join _latest using (crawl_id) where kind = 'crawl'), []) as seeds
        from pages
    """)[0]


def _rules(catalog: Catalog, findings: dict[str, UrlList]) -> list[dict[str, Any]]:
    """By severity, and then by their findings."""
    totals = {rule: found.total for rule, found in findings.items()}
    rules = catalog.rows("from audit_rules")
    return sorted(rules, key=lambda rule: (SEVERITIES.index(rule["severity"]), -totals.get(rule["rule"], 0)))


def _is_complete(summary: Summary) -> bool:
    is_over = summary.state == "finished" and summary.stop_reason == "exhausted"
    return is_over and not (summary.unreached or summary.flaws)


def _not_rechecked(catalog: Catalog) -> UrlList | None:
    """Without these, a crawl that stopped early would pass for one that found them fixed."""
    ((previous,),) = catalog.execute("from _previous").fetchall()
    only = dict.fromkeys(("_crawls", "_live_crawls"), f"crawl_id <= {previous}")
    earlier = AnalysisCatalog(catalog.lake, open_database(), only=only)
    with earlier.connection:
        catalog.connection.register("_broken_before", earlier.query("from broken_links").to_arrow_table())
    return url_lists(catalog, "not_rechecked").get("not_rechecked")


def _answer(catalog: Catalog, name: str, limit: int) -> Answer:
    result = catalog.execute(sql_of(name))
    names, rows = [column[0] for column in result.description], result.fetchall()
    return Answer([dict(zip(names, row, strict=True)) for row in rows[:limit]], len(rows))
