"""The charts of the report and the notebooks, by Altair."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import networkx as nx

Rows = Sequence[Mapping[str, Any]]
INK, BLUE, RED, AMBER, GREY = "#1f2933", "#2f6f9f", "#c2452d", "#d9a03f", "#aab4be"
COLOURS = {"3": AMBER, "4": RED, "5": RED, "no answer": RED, "broken": RED, "fixed": "#3f8f5f", "not_revisited": GREY}
MAX_BARS, MAX_NODES = 25, 30


def bars(rows: Rows, label: str, value: str, by_meaning: bool = False, form: str = ",") -> Any:
    """Horizontal bars in the rows' order, each with its number. `by_meaning` colours statuses and changes."""
    values = [{"label": str(row[label]), "value": row[value]} for row in rows[:MAX_BARS]]
    for bar in values:
        bar["colour"] = (COLOURS.get(bar["label"]) or COLOURS.get(bar["label"][0], BLUE)) if by_meaning else BLUE
    base = alt.Chart({"values": values}, width=380, height=alt.Step(24)).encode(
        y=alt.Y(
            "label:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, labelLimit=320, labelPadding=8)
        ),
        x=alt.X("value:Q", axis=None),
    )
    drawn = base.mark_bar(size=16, cornerRadiusEnd=2).encode(color=alt.Color("colour:N", scale=None))
    return _styled(
        drawn + base.mark_text(align="left", dx=5, fontSize=12).encode(text=alt.Text("value:Q", format=form))
    )


def domain_graph(edges: Rows) -> Any:
    """The first rows of source_domain, target_domain, links and crawled, as many as stay legible."""
    graph, crawled = nx.DiGraph(), set[str]()
    for edge in edges:
        ends = edge["source_domain"], edge["target_domain"]
        if len({*graph, *ends}) <= MAX_NODES:
            graph.add_edge(*ends, links=edge["links"])
            crawled.update(ends if edge["crawled"] else ends[:1])
    # Sources on the left and targets on the right keep every name readable, where a tangle of springs would not.
    sides = [list(dict.fromkeys(edge[side] for edge in graph.edges)) for side in (0, 1)]
    sides[1].sort(key=lambda name: sum(map(sides[0].index, graph.pred[name])) / len(graph.pred[name]))
    height = {
        (side, name): (row + 0.5) / len(names) for side, names in enumerate(sides) for row, name in enumerate(names)
    }
    lines = [
        {"x": 0, "x2": 1, "y": height[0, source], "y2": height[1, target], "links": links}
        for source, target, links in graph.edges(data="links")
    ]
    dots = [
        {"x": side, "y": y, "name": name, "domain": "crawled" if name in crawled else "only linked to"}
        for (side, name), y in height.items()
    ]
    x, y = alt.X("x:Q", axis=None), alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))
    key = sorted({extreme(line["links"] for line in lines) for extreme in (min, max)} if lines else ())
    width = alt.StrokeWidth(
        "links:Q", scale=alt.Scale(type="sqrt", range=[0.7, 7], zero=False), legend=alt.Legend(values=key, format="d")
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
    return _styled(chart.properties(width=560, height=max(120, 24 * max(map(len, sides)))))


def _styled(chart: Any) -> Any:
    styled = chart.configure(font="sans-serif").configure_view(stroke=None).configure_legend(orient="bottom")
    return styled.configure_axis(labelColor=INK, labelFontSize=12).configure_text(color=INK)
