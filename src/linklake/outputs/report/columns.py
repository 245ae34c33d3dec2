"""Lays the domain graph out in two columns. That keeps every name readable, where a tangle of springs would not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

Rows = Sequence[Mapping[str, Any]]
MAX_NODES, ROUNDS = 30, 8


class Columns(NamedTuple):
    """Heights run from 0 at the top to 1."""

    sources: dict[str, float]
    targets: dict[str, float]
    links: dict[tuple[str, str], int]
    crawled: set[str]


def in_columns(edges: Rows) -> Columns:
    """The first rows of source_domain, target_domain, links and crawled, as many as stay legible."""
    nodes, crawled, links = set[str](), set[str](), dict[tuple[str, str], int]()
    for edge in edges:
        ends = edge["source_domain"], edge["target_domain"]
        if len({*nodes, *ends}) <= MAX_NODES:
            nodes.update(ends)
            links[ends] = edge["links"]
            crawled.update(ends if edge["crawled"] else ends[:1])
    sources, targets = _heights(list(dict.fromkeys(source for source, _ in links))), {}
    for _ in range(ROUNDS):
        targets = _facing(sources, list(links))
        sources = _facing(targets, [(target, source) for source, target in links])
    return Columns(sources, targets, links, crawled)


def _facing(heights: dict[str, float], pairs: list[tuple[str, str]]) -> dict[str, float]:
    """The other column, in the order of each name's neighbours in this one, so that few lines cross."""
    neighbours = defaultdict(list)
    for here, there in pairs:
        neighbours[there].append(heights[here])
    return _heights(sorted(neighbours, key=lambda name: fmean(neighbours[name])))


def _heights(names: list[str]) -> dict[str, float]:
    return {name: (row + 0.5) / len(names) for row, name in enumerate(names)}
