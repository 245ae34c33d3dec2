"""A map of hosts by community. Each community has a cell of a grid, so that no two names overlap."""

import math
from collections import Counter, defaultdict
from itertools import chain
from typing import Any

import altair as alt

from linklake.outputs.report.charts import GREY, styled_chart
from linklake.outputs.report.columns import Rows

MAX_COMMUNITIES, MAX_MEMBERS, COLUMNS = 6, 9, 2
WIDTH, HEIGHT = 460, 260  # of a cell
RADIUS_X, RADIUS_Y = 160, 85


def community_map(hosts: Rows, edges: Rows) -> Any:
    """From rows of host, community and pagerank, and rows of source_host and target_host."""
    pairs = sorted({(edge["source_host"], edge["target_host"]) for edge in edges})
    degrees, members = Counter(chain(*pairs)), defaultdict(list)
    # By PageRank, a crawled host that only links out would be missing from the community that it holds together.
    for host in sorted(hosts, key=lambda host: (-degrees[host["host"]], -host["pagerank"], host["host"])):
        members[host["community"]].append(host)
    dots: dict[str, dict[str, Any]] = {}
    titles = []
    for cell, community in enumerate(sorted(members)[:MAX_COMMUNITIES]):
        x, y = (cell % COLUMNS + 0.5) * WIDTH, (cell // COLUMNS + 0.5) * HEIGHT
        shown, size = members[community][:MAX_MEMBERS], len(members[community])
        for host, (dx, dy) in zip(shown, _around_the_first(len(shown)), strict=True):
            dots[host["host"]] = {**host, "x": x + dx, "y": y + dy}
        part = f"{len(shown)} of " if len(shown) < size else ""
        titles.append({"x": x, "y": y - RADIUS_Y - 28, "title": f"Community {community}: {part}{size:,} hosts"})
    lines = [_line(dots[source], dots[target]) for source, target in pairs if source in dots and target in dots]
    return _draw(list(dots.values()), lines, titles)


def _around_the_first(size: int) -> list[tuple[float, float]]:
    # Turned a little, so that names beside each other are at different heights.
    angles = [0.3 + 2 * math.pi * number / max(3, size - 1) for number in range(size - 1)]
    return [(0, 0), *((RADIUS_X * math.cos(angle), RADIUS_Y * math.sin(angle)) for angle in angles)]


def _line(source: dict[str, Any], target: dict[str, Any]) -> dict[str, Any]:
    inside = source["community"] == target["community"]
    return {**source, "x2": target["x"], "y2": target["y"], "inside": inside}


def _draw(dots: Rows, lines: Rows, titles: Rows) -> Any:
    width, height = WIDTH * min(COLUMNS, len(titles)), HEIGHT * math.ceil(len(titles) / COLUMNS)
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))
    colour = alt.Color("community:N", legend=None)
    nodes, rules, headings = (alt.Chart({"values": rows}).encode(x=x, y=y) for rows in (dots, lines, titles))
    rules = rules.encode(x2="x2:Q", y2="y2:Q")
    name: dict[str, Any] = {"dy": 19, "fontSize": 12, "limit": 130}
    chart = alt.layer(
        rules.transform_filter(~alt.datum.inside).mark_rule(color=GREY, strokeDash=[4, 3], opacity=0.7),
        rules.transform_filter(alt.datum.inside).mark_rule(opacity=0.4, strokeWidth=1.5).encode(color=colour),
        nodes.mark_circle(opacity=1).encode(
            color=colour, size=alt.Size("pagerank:Q", legend=None, scale=alt.Scale(range=[40, 500]))
        ),
        nodes.mark_text(**name, stroke="white", strokeWidth=4).encode(text="host:N"),  # clears the lines behind a name
        nodes.mark_text(**name).encode(text="host:N"),
        headings.mark_text(fontSize=13, fontWeight="bold").encode(text="title:N"),
    )
    return styled_chart(chart.properties(width=width, height=height))
