"""Asks the lake the report's questions, and fills in the template."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import vl_convert

from linklake.analysis.diff import why_no_comparison
from linklake.analysis.summary import Summary, current_summaries
from linklake.lake.catalog import Catalog, statement
from linklake.outputs.report.charts import Rows, bars, domain_graph

SHOWN, CHARTED = 15, 500
FORMS = {"error_share": ".0%", "pagerank": ".2%", "content_pagerank": ".2%", "median_latency_ms": ",.0f"}


@dataclass
class Section:
    name: str  # of its SQL file
    title: str
    about: str
    if_empty: str = "Nothing has been fetched yet."
    draw: Callable[[Rows], Any] | None = None
    sql: str = ""
    total: int = 0
    rows: list[dict[str, Any]] = field(default_factory=list)
    svg: str = ""


SECTIONS = [
    Section("changes", "What changed", "Since the crawl before, boilerplate aside.", "Nothing changed."),
    Section(
        "broken_targets",
        "Broken links by target",
        "Fix the first, and the most links work again.",
        "No link is broken.",
    ),
    Section("broken_sources", "Broken links by source", "The pages to edit.", "No page has a broken link."),
    Section(
        "statuses",
        "Statuses",
        "Pages by the server's answer.",
        draw=partial(bars, label="status", value="pages", by_meaning=True),
    ),
    Section(
        "depths", "Depths", "Pages by their distance from a seed.", draw=partial(bars, label="depth", value="pages")
    ),
    Section("top_pages", "Top pages", "Content PageRank leaves out menus and footers.", "No page has been ranked yet."),
    Section("domains", "Domains", "Those that were crawled, then those that were only linked to."),
    Section(
        "domain_graph",
        "Domain graph",
        "Domains on the left link to those on the right. The strongest links are shown.",
        "No domain links to another.",
        domain_graph,
    ),
    Section(
        "flawed_pages",
        "Not read in full",
        "Links and text may be missing from these pages.",
        "Every page was read in full.",
    ),
    Section(
        "skips",
        "Not fetched",
        "The command “linklake why URL” explains any one.",
        "Every URL that was seen was fetched.",
    ),
]


def render(catalog: Catalog) -> str:
    sections = {section.name: _answered(catalog, section) for section in SECTIONS}
    (figures,) = catalog.rows("""
        select count(*) as pages, count(distinct host) as hosts, (select count(*) from links) as links,
            (select count(*) from broken_links) as "broken links",
            strftime(max(fetched_at), '%-d %B %Y, %H:%M UTC') as time
        from pages
    """)
    if reason := why_no_comparison(catalog):
        sections["changes"].if_empty = reason
    hosts = catalog.execute("select host from pages group by host order by count(*) desc, host limit 1").fetchall()
    summaries = current_summaries(catalog)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["cell"] = _cell
    return environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).render(
        host=hosts[0][0] if hosts else None,
        time=figures.pop("time"),
        figures=figures,
        summaries=summaries,
        complete=bool(summaries) and all(map(_is_complete, summaries)),
        change_counts=catalog.rows(
            "select change, count(*) as urls from changes group by change order by change <> 'broken', 1"
        ),
        sections=sections.values(),
    )


def _is_complete(summary: Summary) -> bool:
    is_over = summary.state == "finished" and summary.stop_reason == "exhausted"
    return is_over and not (summary.unreached or summary.flaws)


def _answered(catalog: Catalog, section: Section) -> Section:
    sql = statement(f"outputs/report/{section.name}").strip()
    answer = catalog.query(sql).to_arrow_table()
    rows = answer[: CHARTED if section.draw else SHOWN].to_pylist()
    svg = vl_convert.vegalite_to_svg(section.draw(rows).to_dict()) if section.draw and rows else ""
    return replace(section, sql=sql, total=len(answer), rows=rows, svg=svg)


def _cell(value: object, column: str) -> str:
    if isinstance(value, list):
        return ", ".join(value[:4]) + (f" +{len(value) - 4}" if len(value) > 4 else "")
    if isinstance(value, int | float):
        return format(value, FORMS.get(column, ","))
    return "" if value is None else text if len(text := str(value)) <= 160 else text[:159] + "…"
