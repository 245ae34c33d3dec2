"""The ranks of pages, hosts and domains in the latest crawl."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from linklake.analysis.connection import AnalysisCatalog
from linklake.analysis.graphs import communities, components, graph_of, harmonic, in_degrees, pagerank
from linklake.lake import memory
from linklake.lake.catalog import Catalog, open_database, statement
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, HOST_RANKS, PAGE_RANKS, Table

MEGABYTES, BYTES_PER_PAGE = 120, 200  # for DuckDB, besides twice the URLs; it puts the rest on disk
ROWS_AT_ONCE = 100_000


def rank_lake(lake: Lake, since: int = 0, crawl: int | None = None) -> dict[Table, list[pa.Table]]:
    """The rows of page_ranks, host_ranks and domain_ranks, the highest first. No crawl before `since` is read."""
    database = open_database(megabytes=MEGABYTES, preserve_insertion_order=False)
    catalog = AnalysisCatalog(lake, database, since=since, crawl=crawl)
    with catalog.connection, catalog.joining_as_written():
        ranked = catalog.retrying(lambda: {PAGE_RANKS: rank_pages(catalog), **rank_hosts_and_domains(catalog)})
    return {table: _sorted_pieces(rows, table.names[0]) for table, rows in ranked.items()}


def _sorted_pieces(rows: pa.Table, name: str) -> list[pa.Table]:
    """Each is small enough for the usual strings."""
    rows = rows.combine_chunks()
    order = pc.sort_indices(rows, [("pagerank", "descending"), (name, "ascending")])
    return [rows.take(order[start : start + ROWS_AT_ONCE]) for start in range(0, len(rows), ROWS_AT_ONCE)]


def rank_pages(catalog: Catalog) -> pa.Table:
    ((size,),) = catalog.execute(f"select sum({BYTES_PER_PAGE} + 2 * strlen(url)) from pages").fetchall()
    memory.raise_limit(catalog.connection, MEGABYTES * memory.MEGABYTE + (size or 0))
    catalog.execute("set arrow_large_buffer_size = true")  # Arrow's usual strings hold 2 GB in all
    catalog.execute(statement("analysis/page_graph"))
    urls = catalog.query("select url from nodes order by id").to_arrow_table()["url"]
    edges = catalog.execute(statement("analysis/page_edges")).fetchnumpy()
    seeds = catalog.query(
        "select id from landings semi join (from pages where parent_url is null) using (url)"
    ).fetchnumpy()
    catalog.execute("drop table steps; drop table landings; drop table nodes; reset arrow_large_buffer_size")

    def graph(chosen: NDArray[np.bool_] | slice) -> sparse.csr_array:
        return graph_of(len(urls), edges["source"][chosen], edges["target"][chosen])

    depths = np.full(len(urls), np.inf)
    if len(seeds["id"]):
        depths = dijkstra(graph(slice(None)), indices=seeds["id"], unweighted=True, min_only=True)
    content_ranks = pagerank(graph(edges["in_content"]))  # one graph at a time is in memory
    links = graph(edges["clicked"])
    return pa.table({
        "url": urls,
        "pagerank": pagerank(links),
        "content_pagerank": content_ranks,
        "inlinks": in_degrees(links),
        "outlinks": np.diff(links.indptr),
        "click_depth": pa.array(depths, mask=np.isinf(depths)),
    })  # fmt: skip


def rank_hosts_and_domains(catalog: Catalog) -> dict[Table, pa.Table]:
    """The nodes are those that were crawled or linked to."""
    edges = catalog.query(statement("analysis/host_edges")).to_arrow_table()
    crawled = catalog.query("select distinct host, domain from pages").to_arrow_table()
    return {
        table: _rank_nodes(unit, crawled[unit], edges[f"source_{unit}"], edges[f"target_{unit}"])
        for unit, table in {"host": HOST_RANKS, "domain": DOMAIN_RANKS}.items()
    }


def _rank_nodes(unit: str, crawled: pa.ChunkedArray, *ends: pa.ChunkedArray) -> pa.Table:
    # Numbered by name, since the communities depend on the order of the nodes.
    names = pc.unique(pa.chunked_array([c for column in (crawled, *ends) for c in column.chunks], pa.string())).sort()
    sources, targets = (pc.index_in(column, names).to_numpy() for column in ends)
    graph = graph_of(len(names), sources[sources != targets], targets[sources != targets])
    sums, estimated = harmonic(graph)
    return pa.table({
        unit: names,
        "pagerank": pagerank(graph),
        f"linking_{unit}s": in_degrees(graph),
        "harmonic": sums,
        "component": components(graph),
        "community": communities(graph),
        "harmonic_estimated": np.full(len(names), estimated),
    })  # fmt: skip
