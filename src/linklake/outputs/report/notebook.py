"""What a notebook's cell shows. A chart or a table with nothing to show gives way to a sentence."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from linklake.outputs.report import charts, text
from linklake.outputs.report.columns import Rows
from linklake.outputs.report.community_map import community_map


@dataclass(repr=False)
class Output:
    plain: str
    html: str

    def __repr__(self) -> str:
        return self.plain

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'  # or a $ in a URL starts a formula


def sentences(*lines: str) -> Output:
    return Output("\n".join(lines), Markup("<br>").join(lines))


def table(rows: Rows, if_empty: str) -> Output:
    """URLs are whole, and are links."""
    if not rows:
        return sentences(if_empty)
    names = list(rows[0])
    cells = [[text.cell(row[name], "url" if name.endswith("url") else name) for name in names] for row in rows]
    html = _row("th", names) + "".join(_row("td", row) for row in cells)
    plain = [names, *([str(row[name]) for name in names] for row in rows)]
    return Output("\n".join(map("  ".join, plain)), f"<table>{html}</table>")


def bars(rows: Rows, label: str, value: str, if_empty: str, by_meaning: bool = False, form: str = ",") -> Any:
    """Bars only where there are different values to compare."""
    rows = [row for row in rows if row[value] is not None]
    if not any(row[value] for row in rows):
        return sentences(if_empty)
    if len(values := {format(row[value], form) for row in rows}) > 1:
        return charts.bars(rows, label, value, by_meaning, form)
    measure = f"{value.replace('_', ' ')}: {values.pop()}"
    if len(rows) == 1:
        return sentences(f"The only {label} here is {rows[0][label]} ({measure}).")
    return sentences(f"These are alike ({measure}): {text.cell([str(row[label]) for row in rows])}.")


def stacked_bars(rows: Rows, label: str, part: str, value: str, if_empty: str) -> Any:
    if len({row[label] for row in rows}) > 1:
        return charts.stacked_bars(rows, label, part, value)
    parts = ", ".join(f"{row[part]}: {row[value]:,}" for row in rows)
    return sentences(f"The only {label} here is {rows[0][label]} ({value} by {part}, {parts})." if rows else if_empty)


def domain_graph(edges: Rows) -> Any:
    """The links of a single domain are easier to compare as bars."""
    if len({edge["source_domain"] for edge in edges}) > 1:
        return charts.domain_graph(edges)
    rows = [{"pair": f"{edge['source_domain']} → {edge['target_domain']}", "links": edge["links"]} for edge in edges]
    return bars(rows, "pair", "links", "No domain links to another.")


def communities(hosts: Rows, edges: Rows) -> Any:
    """Hosts without links to or from another are left out."""
    if not hosts:
        return sentences("No host is ranked. Crawl without --no-ranks; for a lake of 0.1.0, run `linklake extract`.")
    sizes = Counter(host["community"] for host in hosts)
    grouped = [host for host in hosts if sizes[host["community"]] > 1]
    if len({host["community"] for host in grouped}) > 1:
        return community_map(grouped, edges)
    if not grouped:
        return sentences("No host links to another, so there are no communities.")
    return sentences(f"All {len(grouped):,} hosts that are linked form one community, so there is nothing to map.")


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"
