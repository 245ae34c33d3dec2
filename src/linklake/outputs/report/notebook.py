"""What a notebook's cell shows. A chart or a table with nothing to show gives way to a sentence.

Whatever is cut says how much it shows.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import Any

from markupsafe import Markup, escape

from linklake.analysis.wording import count
from linklake.lake.catalog import Connection
from linklake.outputs.report import charts, text
from linklake.outputs.report.census import HAS_CENSUS, Shares, census_shares
from linklake.outputs.report.census_charts import shares_chart
from linklake.outputs.report.charts import GREY, TOP
from linklake.outputs.report.columns import Rows, in_columns
from linklake.outputs.report.community_map import community_map
from linklake.outputs.report.lifetime_chart import Lifetime, lifetime_chart
from linklake.outputs.report.notebook_rows import cut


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


def table(rows: Rows, if_empty: str, top: int = TOP, ranked_by: str | None = None) -> Output:
    """The first `top` rows. URLs are whole, and are links. With `ranked_by`, a tie in that column is not cut in two."""
    if not rows:
        return sentences(if_empty)
    shown, tied = cut(rows, top, lambda row: row[ranked_by]) if ranked_by else (list(rows[:top]), 0)
    tie = f" The {'next' if shown else 'first'} {tied:,} are alike in {ranked_by}." if tied else ""
    shown = shown or list(rows[:top])
    names, note = list(rows[0]), _how_many(len(shown), len(rows), "row") + tie
    cells = [[text.cell(row[name], "url" if name.endswith("url") else name) for name in names] for row in shown]
    html = _row("th", names) + "".join(_row("td", row) for row in cells)
    plain = [names, *([str(row[name]) for name in names] for row in shown)]
    return Output(
        "\n".join(filter(None, [*map("  ".join, plain), note])),
        f"<table>{html}</table>" + (f"<p>{escape(note)}</p>" if note else ""),
    )


def bars(
    rows: Rows, label: str, value: str, if_empty: str, by_meaning: bool = False, form: str = ",", top: int = TOP
) -> Any:
    """A bar for each of the first `top` rows, if their values differ. A tie that goes on beyond them is one bar."""
    if not any(row[value] for row in rows):
        return sentences(if_empty)
    first, tied = cut(rows, top, lambda row: row[value] is not None and format(row[value], form))
    note = _how_many(len(first) + tied, len(rows), "row")
    shown = [row for row in first if row[value] is not None]
    if tied and shown and (each := rows[top][value]) is not None:
        shown.append({label: f"{tied:,} others, each", value: each, "colour": GREY})
    if len({format(row[value], form) for row in shown}) > 1:
        return charts.with_note(charts.bars(shown, label, value, by_meaning, form, len(shown)), note)
    alike = shown or [row for row in islice(rows, tied) if row[value] is not None]
    if not alike:
        return sentences(if_empty)
    measure = f"{value.replace('_', ' ')}: {alike[0][value]:{form}}"
    if len(alike) == 1:
        return sentences(
            f"The {'first' if note else 'only'} {label} here is {alike[0][label]} ({measure}). {note}".strip()
        )
    return sentences(f"These are alike ({measure}): {text.cell([str(row[label]) for row in alike])}. {note}".strip())


def stacked_bars(rows: Rows, label: str, part: str, value: str, if_empty: str, top: int = TOP) -> Any:
    """A bar for each of the first `top` labels, with a colour for each part. A tie in their sums is not cut in two."""
    sums = Counter[str]()
    for row in rows:
        sums[row[label]] += row[value]
    if len(sums) > 1:
        totals = [{"label": name, "sum": total} for name, total in sums.items()]
        first, tied = cut(totals, top, lambda total: total["sum"])
        tie = f" The {'next' if first else 'first'} {tied:,} have {totals[top]['sum']:,} each." if tied else ""
        labels = {total["label"] for total in first or totals[:top]}
        chart = charts.stacked_bars([row for row in rows if row[label] in labels], label, part, value)
        return charts.with_note(chart, _how_many(len(labels), len(sums), label) + tie)
    parts = ", ".join(f"{row[part]}: {row[value]:,}" for row in rows)
    return sentences(f"The only {label} here is {rows[0][label]} ({value} by {part}, {parts})." if rows else if_empty)


def lifetimes(rows: Rows, ended: str, if_empty: str) -> Any:
    """The share that has ended by each age, a line for each group. `ended` names that share, such as "gone".

    A row has `group`, `seconds`, `has_ended`, and the `number` of such things.
    """
    groups = defaultdict(list)
    for row in rows:
        groups[row["group"]].append(Lifetime(row["seconds"], row["has_ended"], row["number"]))
    if not (endings := sum(row["number"] for row in rows if row["has_ended"])):
        return sentences(if_empty)
    counted = f"{ended.capitalize()} so far: {endings:,} of {sum(row['number'] for row in rows):,}."
    return charts.with_note(lifetime_chart(groups, ended), counted)


def domain_graph(edges: Rows) -> Any:
    """The links of a single domain are easier to compare as bars."""
    if len({edge["source_domain"] for edge in edges}) > 1:
        drawn = len(in_columns(edges).links)
        note = f"Shown: {drawn:,} of {count(len(edges), 'pair')} of domains." if drawn < len(edges) else ""
        return charts.with_note(charts.domain_graph(edges), note)
    rows = [{"pair": f"{edge['source_domain']} → {edge['target_domain']}", "links": edge["links"]} for edge in edges]
    return bars(rows, "pair", "links", "No domain links to another.")


def communities(hosts: Rows, edges: Rows) -> Any:
    """Hosts without links to or from another are left out."""
    if not hosts:
        return sentences("No host is ranked. Crawl without --no-ranks, or run `linklake extract`.")
    sizes = Counter(host["community"] for host in hosts)
    grouped = [host for host in hosts if sizes[host["community"]] > 1]
    if len({host["community"] for host in grouped}) > 1:
        return community_map(grouped, edges)
    if not grouped:
        return sentences("No host links to another, so there are no communities.")
    return sentences(f"All {len(grouped):,} hosts that are linked form one community, so there is nothing to map.")


class Census:
    """The newest census of a lake, even if other crawls came after it."""

    def __init__(self, lake: Connection) -> None:
        found = lake.execute(f"select crawl_id, state from crawls where {HAS_CENSUS} and kind = 'crawl' order by 1")
        self.crawls = found.fetchall()
        self.shares: dict[str, Shares] = {}
        if self.crawls:
            self.shares = census_shares(lake.execute, f"_census([{self.crawls[-1][0]}])")

    def standing(self) -> Output:
        if not self.crawls:
            return sentences(
                "This lake has no census. To take one, run `linklake census domains.csv` with your list of domains.",
                "To try it with no network, run `linklake demo --census` twice.",
            )
        (crawl_id, state), domains = self.crawls[-1], count(self.shares["states"].listed, "domain")
        return sentences(f"The newest census is crawl {crawl_id} ({state}), with {domains}.")

    def chart(self, question: str) -> Any:
        if not self.crawls:
            return sentences("There is no census.")
        shares = self.shares[question]
        return shares_chart(shares) if shares.answers else sentences(f"{shares.question.title}: {shares.caption}")


def _how_many(shown: int, total: int, noun: str) -> str:
    return f"Shown: the first {shown:,} of {count(total, noun)}. Raise `top` for more." if shown < total else ""


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"
