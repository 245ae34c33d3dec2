"""The page, host or domain graph, for Gephi and its kin."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from linklake.lake.catalog import Catalog

# Each has a query for the nodes and one for the edges. Further columns become attributes.
GRAPHS = {
    "page": (
        "select url, title, status, depth, pagerank from pages left join page_ranks using (url)",
        "select source_url, target_url, count(*) as weight from links "
        "where kind in ('a', 'redirect') and target_url in (select url from pages) group by all",
    ),
    "host": (
        "select host, count(*) as pages from pages group by host",
        "select source_host, target_host, links as weight from host_links",
    ),
    "domain": (
        "select domain, pages, pagerank from domain_ranks full join "
        "(select domain, count(*) as pages from pages group by domain) using (domain)",
        "select source_domain, target_domain, links as weight from domain_links",
    ),
}
NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_graphml(catalog: Catalog, unit: str, path: Path) -> list[str]:
    nodes, edges = map(catalog.query, GRAPHS[unit])
    graph = nx.DiGraph()
    graph.add_nodes_from((node, _attributes(nodes.columns[1:], values)) for node, *values in nodes.fetchall())
    graph.add_weighted_edges_from(edges.fetchall())
    nx.write_graphml(graph, path)
    return []


def _attributes(names: list[str], values: list[Any]) -> dict[str, Any]:
    given = ((name, value) for name, value in zip(names, values, strict=True) if value is not None)
    return {name: NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value for name, value in given}
