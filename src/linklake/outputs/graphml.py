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
        "from (select host, count(*) as pages from pages group by host) full join {ranks} using (host)",
        "select source_host, target_host, links as weight from host_links",
    ),
    "domain": (
        "from (select domain, count(*) as pages from pages group by domain) full join {ranks} using (domain)",
        "select source_domain, target_domain, links as weight from domain_links",
    ),
}
NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_graphml(catalog: Catalog, unit: str, path: Path) -> list[str]:
    ranks = None if unit == "page" else _ranks(catalog, unit)
    nodes, edges = (catalog.query(f"{query.format(ranks=ranks)} order by 1, 2") for query in GRAPHS[unit])
    graph = nx.DiGraph()
    graph.add_nodes_from((node, _attributes(nodes.columns[1:], values)) for node, *values in nodes.fetchall())
    graph.add_weighted_edges_from(edges.fetchall())
    nx.write_graphml(graph, path)
    estimated = any(flag for _, flag in graph.nodes(data="harmonic_estimated"))
    return ["The graph is large, so harmonic is an estimate."] if estimated else []


def _ranks(catalog: Catalog, unit: str) -> str:
    """A relation's name. The lake's own lacks the measures after --no-ranks, or if an earlier version wrote it."""
    if catalog.rows(f"select 1 from {unit}_ranks where community is not null limit 1"):
        return f"{unit}_ranks"
    from linklake.analysis.ranks import rank_hosts_and_domains

    for table, rows in rank_hosts_and_domains(catalog).items():
        catalog.connection.register(f"_fresh_{table.name}", rows)
    return f"_fresh_{unit}_ranks"


def _attributes(names: list[str], values: list[Any]) -> dict[str, Any]:
    given = ((name, value) for name, value in zip(names, values, strict=True) if value is not None)
    return {name: NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value for name, value in given}
