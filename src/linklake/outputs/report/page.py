"""Asks the lake the report's questions, and fills in the template."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from linklake.analysis.audit.findings import Findings
from linklake.analysis.audit.rulebook import SEVERITIES, rule_named
from linklake.analysis.audit.skips import Skips
from linklake.analysis.changes.marks import label, marked
from linklake.analysis.connection import AnalysisCatalog
from linklake.analysis.diff import Diff, why_no_comparison
from linklake.analysis.summary import REASONS, Summary, current_summaries, summarize
from linklake.analysis.wording import count
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.lock import is_busy
from linklake.outputs.report import text
from linklake.outputs.report.by_page import worst_pages
from linklake.outputs.report.census import HAS_CENSUS, answers_sql, census_settings, census_shares
from linklake.outputs.report.columns import in_columns
from linklake.outputs.report.lists import CAP, Queries, UrlList
from linklake.outputs.report.shared_views import computed_once, shared_views, standing_in
from linklake.outputs.report.sites import ALL_SITES, find_sites, of_sites

TABLES = {"statuses": 100, "depths": 100, "hosts": 1000, "folders": 100, "top_pages": 15, "domain_graph": 500}  # rows
LEFT_OUT_CAP, EDITS_CAP, SITES_CAP, CENSUS_CAP = 1000, 1000, 1000, 200
PAGES_BY_SEVERITY = "select severity, count(distinct url) from audit group by severity"


class Answer(NamedTuple):
    rows: list[dict[str, Any]]
    total: int


def render(catalog: Catalog, skips: Skips = Skips(), site: str | None = None) -> str:  # noqa: B008 - a tuple
    """`site` is a name from `site_name`."""
    has_census, alone = census_settings(catalog.execute)
    if catalog.monitored:
        has_census, alone = (
            bool(catalog.rows(f"from crawls semi join census using (crawl_id) where {HAS_CENSUS}")),
            False,
        )
    if alone and site:
        raise UsageError(
            "A census has no report of one site. Leave out --site, or see the site's row in the view census."
        )
    census = _census(catalog) if has_census and not site else None
    if alone:
        return _template("census_page.html", Queries(catalog)).render(_census_overview(catalog), census=census)
    with computed_once(catalog, shared_views(catalog)):
        queries = Queries(catalog, find_sites(catalog, site) if site else ALL_SITES)
        findings = Findings(catalog, queries.sites.has("url"), skips)
        with standing_in(catalog, "_findings", "audit"):
            return _template("page.html", queries).render(_contents(queries, findings), census=census, site=site)


def _census(catalog: Catalog) -> dict[str, Any]:
    catalog.execute("create or replace temp table _census_rows as from census")
    return {
        "rows": catalog.rows("select count(*) as rows from _census_rows")[0]["rows"],
        # Under monitor, each crawl has other sites.
        "shares": census_shares(catalog.execute, "_census_rows", history=not catalog.monitored),
        "sql": answers_sql(),
        "no_comparison": why_no_comparison(catalog),
        "changes": Queries(catalog).url_lists("census_changes", CENSUS_CAP),
        "blockers": Queries(catalog).url_lists("census_blockers", CENSUS_CAP).get("blockers"),
    }


def _census_overview(catalog: Catalog) -> dict[str, Any]:
    ((crawl_id, time),) = catalog.execute("""
        select crawl_id, strftime(coalesce(finished_at, started_at), '%-d %B %Y, %H:%M UTC')
        from crawls semi join _last_given using (crawl_id)
    """).fetchall()
    summary = summarize(catalog, crawl_id)
    if summary.state == "running" and not is_busy(catalog.lake):
        summary = replace(summary, state="interrupted")
    return {"time": time, "summary": summary}


def _contents(queries: Queries, findings: Findings) -> dict[str, Any]:
    catalog, sites = queries.catalog, queries.sites
    summaries = [of_sites(catalog, each, sites) for each in current_summaries(catalog)]
    no_comparison = why_no_comparison(catalog)
    changes = {} if no_comparison else queries.url_lists("changes")
    return dict(
        queries.rows("overview")[0],
        severities=SEVERITIES,
        summaries=summaries,
        complete=bool(summaries) and all(map(_is_complete, summaries)),
        sites=Answer([], 0) if sites.names else _answer(queries, "sites", SITES_CAP),
        rules=_rules(findings),
        findings=queries.url_lists("audit"),
        pages_by_severity=dict(catalog.execute(PAGES_BY_SEVERITY).fetchall()),
        by_page=worst_pages(queries),
        skipped=findings.skipped,
        judged=findings.coverage,
        no_comparison=no_comparison,
        changes=changes,
        edits={} if no_comparison else _edits(Diff(catalog, f"_latest_changes where {sites.has('url')}")),
        not_rechecked=_not_rechecked(queries) if "not_revisited" in changes and not catalog.monitored else None,
        left_out=queries.url_lists("left_out", LEFT_OUT_CAP),
        tables={name: _answer(queries, name, limit) for name, limit in TABLES.items()},
    )


def _edits(diff: Diff) -> dict[str, Any]:
    lists = {change: diff.entries(EDITS_CAP, f"change = '{change}'") for change in ("shared_edit", "changed")}
    return {"noise": diff.noise(), "lists": lists}


def _template(name: str, queries: Queries) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": text.cell, "link": text.link, "with_link": text.with_link, "counted": count}
    environment.filters |= {"share": text.share, "as_title": text.as_title}
    environment.globals |= {"sql_of": queries.sql_of, "in_columns": in_columns, "reasons": REASONS, "cap": CAP}
    environment.globals |= {"marked": marked, "label": label}
    return environment.get_template(name)


def _rules(findings: Findings) -> list[dict[str, Any]]:
    """A site without a page passes no rule, whatever was checked on the crawl's other sites."""
    gap = None if findings.coverage.pages else "There is no HTML page with status 200."
    return [
        rule | {"checked": False, "why_not": gap}
        if gap and rule["checked"] and rule_named(rule["rule"]).needs != ["seeds"]
        else rule
        for rule in findings.rules
    ]


def _is_complete(summary: Summary) -> bool:
    is_over = summary.state == "finished" and summary.stop_reason == "exhausted"
    return is_over and not (summary.unreached or summary.unseen or summary.flaws)


def _not_rechecked(queries: Queries) -> UrlList | None:
    """Without these, a crawl that stopped early would pass for one that found them fixed."""
    catalog = queries.catalog
    ((previous,),) = catalog.execute("from _previous").fetchall()
    only = dict.fromkeys(("_crawls", "_live_crawls"), f"crawl_id <= {previous}")
    earlier = AnalysisCatalog(catalog.lake, open_database(), only=only)
    with earlier.connection:
        catalog.connection.register("_broken_before", earlier.query("from broken_links").to_arrow_table())
    return queries.url_lists("not_rechecked").get("not_rechecked")


def _answer(queries: Queries, name: str, limit: int) -> Answer:
    rows = queries.rows(name)
    return Answer(rows[:limit], len(rows))
