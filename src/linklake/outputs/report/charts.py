"""The charts of the notebooks, by Altair."""

from collections import Counter
from typing import Any

import altair as alt

from linklake.outputs.report.columns import Rows, in_columns

INK, BLUE, RED, AMBER, GREY = "#1f2933", "#2f6f9f", "#c2452d", "#d9a03f", "#aab4be"
COLOURS = {"3": AMBER, "4": RED, "5": RED, "no answer": RED, "broken": RED, "fixed": "#3f8f5f", "not_revisited": GREY}
SEVERITY_COLOURS = {"error": RED, "warning": AMBER, "notice": BLUE}
TOP, MAX_PARTS = 25, 9
LABELS = alt.Axis(ticks=False, domain=False, labelLimit=520, labelPadding=8)


def bars(rows: Rows, label: str, value: str, by_meaning: bool = False, form: str = ",", top: int = TOP) -> Any:
    """Horizontal bars in the rows' order, each with its number. `by_meaning` colours statuses and changes."""
    values = [{"label": str(row[label]), "value": row[value], "colour": row.get("colour")} for row in rows[:top]]
    for bar in values:
        meaning = COLOURS.get(bar["label"]) or COLOURS.get(bar["label"][:1])
        bar["colour"] = bar["colour"] or (by_meaning and meaning) or BLUE
    base = alt.Chart({"values": values}, width=380, height=alt.Step(24)).encode(
        y=alt.Y("label:N", sort=None, title=None, axis=LABELS),
        x=alt.X("value:Q", axis=None),
    )
    drawn = base.mark_bar(size=16, cornerRadiusEnd=2).encode(color=alt.Color("colour:N", scale=None))
    return styled_chart(
        drawn + base.mark_text(align="left", dx=5, fontSize=12).encode(text=alt.Text("value:Q", format=form))
    )


def stacked_bars(rows: Rows, label: str, part: str, value: str) -> Any:
    """A bar for each label, in the rows' order, with a colour for each of its parts. The rarest parts share one."""
    labels = list(dict.fromkeys(row[label] for row in rows))
    sums = Counter[str]()
    for row in rows:
        sums[row[part]] += row[value]
    parts = [name for name, _ in sums.most_common(MAX_PARTS)]
    cells = Counter[tuple[str, str]]()
    for row in rows:
        cells[row[label], row[part] if row[part] in parts else "other"] += row[value]
    parts += ["other"] * (len(sums) > MAX_PARTS)
    scale = alt.Scale(domain=parts, scheme="tableau10")
    if set(parts) <= SEVERITY_COLOURS.keys():
        parts = list(SEVERITY_COLOURS)
        scale = alt.Scale(domain=parts, range=list(SEVERITY_COLOURS.values()))
    values = [{"label": a, "part": b, "value": number, "order": parts.index(b)} for (a, b), number in cells.items()]
    y = alt.Y("label:N", sort=labels, title=None, axis=LABELS)
    base = alt.Chart({"values": values}, width=380, height=alt.Step(24))
    drawn = base.mark_bar(size=16).encode(
        y=y, x=alt.X("value:Q", axis=None), color=alt.Color("part:N", scale=scale, title=part), order="order:Q"
    )
    totals = base.mark_text(align="left", dx=5, fontSize=12).encode(
        y=y, x="sum(value):Q", text=alt.Text("sum(value):Q", format=",")
    )
    return styled_chart(drawn + totals)


def domain_graph(edges: Rows) -> Any:
    """The first rows of source_domain, target_domain, links and crawled, as many as stay legible."""
    sources, targets, links, crawled = in_columns(edges)
    lines = [
        {"x": 0, "x2": 1, "y": sources[source], "y2": targets[target], "links": number}
        for (source, target), number in links.items()
    ]
    dots = [
        {"x": side, "y": y, "name": name, "domain": "crawled" if name in crawled else "only linked to"}
        for side, heights in enumerate((sources, targets))
        for name, y in heights.items()
    ]
    x, y = alt.X("x:Q", axis=None), alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))
    key = sorted({extreme(line["links"] for line in lines) for extreme in (min, max)} if lines else ())
    width = alt.StrokeWidth(
        "links:Q", scale=alt.Scale(type="sqrt", range=[1, 5], zero=False), legend=alt.Legend(values=key, format="d")
    )
    colour = alt.Color("domain:N", scale=alt.Scale(domain=["crawled", "only linked to"], range=[BLUE, GREY]))
    nodes = alt.Chart({"values": dots}).encode(x=x, y=y)
    chart = alt.layer(
        alt.Chart({"values": lines})
        .mark_rule(color=BLUE, opacity=0.35)
        .encode(x=x, y=y, x2="x2:Q", y2="y2:Q", strokeWidth=width),
        nodes.mark_circle(size=110, opacity=1).encode(color=colour),
        *(
            nodes.transform_filter(alt.datum.x == side)
            .mark_text(align="left" if side else "right", dx=10 if side else -10, fontSize=12, limit=220)
            .encode(text="name:N")
            for side in (0, 1)
        ),
    )
    return styled_chart(chart.properties(width=560, height=max(120, 24 * max(len(sources), len(targets)))))


def with_note(chart: Any, note: str) -> Any:
    """A line under the chart, unless it is empty."""
    title = alt.Title(note, orient="bottom", anchor="end", fontSize=12, fontWeight="normal", color=INK, offset=8)
    return chart.properties(title=title) if note else chart


def styled_chart(chart: Any) -> Any:
    styled = chart.configure(font="sans-serif").configure_view(stroke=None).configure_legend(orient="bottom")
    return styled.configure_axis(labelColor=INK, labelFontSize=12).configure_text(color=INK)
