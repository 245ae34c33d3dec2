"""The notebook's chart of one question about a census."""

from typing import Any

import altair as alt

from linklake.analysis.wording import count
from linklake.outputs.report import text
from linklake.outputs.report.census import Shares
from linklake.outputs.report.charts import BLUE, LABELS, styled_chart

MAX_LINES, ROW = 6, 24


def shares_chart(shares: Shares) -> Any:
    """Bars for all domains, with a grid by suffix beside them and lines over time below, where there are several."""
    chart: Any = _bars(shares) | _grid(shares) if len(shares.by_suffix) > 1 else _bars(shares)
    if len(shares.over_time) > 1:
        chart = (chart & _lines(shares)).resolve_scale(color="independent")
    sentences = shares.caption.replace(". ", ".\n").splitlines()
    title = alt.Title(shares.question.title, subtitle=sentences, anchor="start", fontSize=15, offset=10)
    return styled_chart(chart.properties(title=title))


def _bars(shares: Shares) -> Any:
    tally = shares.overall
    values = [
        {
            "answer": name,
            "share": tally.share(name),
            "text": f"{text.share(tally.share(name))} ({tally.domains[name]:,})",
        }
        for name in shares.answers
    ]
    base = alt.Chart({"values": values}, width=240, height=alt.Step(ROW)).encode(
        y=alt.Y("answer:N", sort=None, title=None, axis=LABELS), x=alt.X("share:Q", axis=None)
    )
    return base.mark_bar(size=16, color=BLUE) + base.mark_text(align="left", dx=5, fontSize=12).encode(text="text:N")


def _grid(shares: Shares) -> Any:
    values = [
        {"answer": name, "suffix": f"{suffix}\nof {tally.total:,}", "share": share, "text": text.share(share)}
        for name in shares.answers
        for suffix, tally in shares.by_suffix.items()
        for share in [tally.share(name)]
    ]
    base = alt.Chart({"values": values}, width=alt.Step(70), height=alt.Step(ROW)).encode(
        y=alt.Y("answer:N", sort=None, axis=None), x=alt.X("suffix:N", sort=None, title=None, axis=_two_lines())
    )
    shade = alt.Opacity("share:Q", scale=alt.Scale(domain=[0, 1], range=[0.03, 0.6]), legend=None)
    cells = base.mark_rect(color=BLUE, stroke="white").encode(opacity=shade)
    return cells + base.mark_text(fontSize=12).encode(text="text:N")


def _lines(shares: Shares) -> Any:
    names = shares.answers[:MAX_LINES]
    values = [
        {
            "answer": name,
            "census": when.replace(", ", "\n") + "\n" + count(tally.total, "domain"),
            "share": tally.share(name),
        }
        for when, tally in shares.over_time.items()
        for name in names
    ]
    title = "Over time" + (f", the commonest {len(names)}" if len(names) < shares.different else "")
    chart = alt.Chart({"values": values}, width=max(240, 100 * len(shares.over_time)), height=130)
    return chart.mark_line(point=True).encode(
        x=alt.X("census:N", sort=None, title=None, axis=_two_lines()),
        y=alt.Y("share:Q", title=None, axis=alt.Axis(format="%", tickCount=4)),
        color=alt.Color("answer:N", sort=names, legend=alt.Legend(title=title, orient="right", labelLimit=300)),
    )


def _two_lines() -> alt.Axis:
    return alt.Axis(labelAngle=0, ticks=False, domain=False, labelPadding=6, labelExpr="split(datum.label, '\\n')")
