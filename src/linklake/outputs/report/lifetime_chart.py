"""A chart of how long things last, some of which have not ended yet."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import altair as alt

from linklake.outputs.report.charts import AMBER, BLUE, GREY, RED, styled_chart

UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
STEPS = 200  # of the time axis


class Lifetime(NamedTuple):
    seconds: float
    has_ended: bool
    number: int


def ended_shares(lifetimes: Iterable[Lifetime], step: float) -> list[tuple[float, float]]:
    """Each age with the share that has ended by then, by the Kaplan-Meier method.

    A thing that has not ended counts for as long as it was watched, and so does not pass for a short-lived one.
    """
    leaving, ending = Counter[int](), Counter[int]()
    for seconds, has_ended, number in lifetimes:
        leaving[round(seconds / step)] += number
        ending[round(seconds / step)] += number * has_ended
    watched, lasting, points = leaving.total(), 1.0, [(0.0, 0.0)]
    for steps in sorted(leaving):
        lasting *= 1 - ending[steps] / watched
        watched -= leaving[steps]
        points.append((steps * step, 1 - lasting))
    return points


def lifetime_chart(groups: Mapping[str, list[Lifetime]], ended: str) -> Any:
    longest = max(1, *(lifetime.seconds for group in groups.values() for lifetime in group))
    unit = next((name for name, seconds in UNITS.items() if longest >= 3 * seconds), "seconds")
    values = [
        {"group": f"{name} ({sum(each.number for each in group):,})", "age": age / UNITS[unit], "share": share}
        | {"order": order}
        for name, group in groups.items()
        for order, (age, share) in enumerate(ended_shares(group, longest / STEPS))
    ]
    colours = alt.Scale(range=[BLUE, AMBER, RED, GREY])
    chart = alt.Chart({"values": values}, width=480, height=220).mark_line(interpolate="step-after")
    return styled_chart(
        chart.encode(
            x=alt.X("age:Q", title=f"{unit} since first seen", axis=alt.Axis(tickCount=6, grid=False)),
            y=alt.Y("share:Q", title=f"share {ended}", axis=alt.Axis(format="~%", tickCount=5)),
            color=alt.Color("group:N", title=None, scale=colours, legend=alt.Legend(labelLimit=300)),
            order="order:Q",
        )
    )
