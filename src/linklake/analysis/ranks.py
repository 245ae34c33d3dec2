"""PageRank and click depth, over the latest crawl."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from linklake.analysis.connection import open_catalog
from linklake.lake.catalog import Catalog, statement
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, PAGE_RANKS, Table

DAMPING = 0.85
TOLERANCE = 1e-10
MEMORY, MEMORY_PER_PAGE = 120_000_000, 300  # bytes for DuckDB, which puts the rest on disk


def pagerank(graph: sparse.csr_array) -> NDArray[np.float64]:
    """By power iteration. A node without links out shares its rank among all."""
    size = max(1, graph.shape[0])
    shares = DAMPING / np.maximum(1, np.diff(graph.indptr))
    ranks: NDArray[np.float64] = np.full(graph.shape[0], 1 / size)
    while True:
        passed_on = graph.T @ (ranks * shares)
        before, ranks = ranks, passed_on + (1 - passed_on.sum()) / size
        if np.abs(ranks - before).sum() < TOLERANCE:
            return ranks


def rank_lake(lake: Lake) -> dict[Table, pa.Table]:
    """The rows of page_ranks and domain_ranks, the highest first."""
    catalog = open_catalog(lake, memory_limit=f"{MEMORY} bytes", preserve_insertion_order=False)
    with catalog.connection, catalog.joining_as_written():
        ranked = {PAGE_RANKS: rank_pages(catalog), DOMAIN_RANKS: rank_domains(catalog)}
    return {t: rows.sort_by([("pagerank", "descending"), (t.names[0], "ascending")]) for t, rows in ranked.items()}


def rank_pages(catalog: Catalog) -> pa.Table:
    (pages,) = catalog.execute("select count(*) from pages").fetchall()[0]
    catalog.execute(f"set memory_limit = '{MEMORY + MEMORY_PER_PAGE * pages} bytes'")
    catalog.execute(statement("analysis/page_graph"))
    urls = catalog.query("select url from nodes order by id").to_arrow_table()["url"]
    edges = catalog.execute(statement("analysis/page_edges")).fetchnumpy()
    seeds = catalog.query(
        "select id from landings semi join (from pages where parent_url is null) using (url)"
    ).fetchnumpy()
    catalog.execute("drop table steps")

    def graph(chosen: NDArray[np.bool_] | slice) -> sparse.csr_array:
        return _graph(len(urls), edges["source"][chosen], edges["target"][chosen])

    depths = np.full(len(urls), np.inf)
    if len(seeds["id"]):
        depths = dijkstra(graph(slice(None)), indices=seeds["id"], unweighted=True, min_only=True)
    content_ranks = pagerank(graph(edges["in_content"]))  # one graph at a time is in memory
    links = graph(edges["clicked"])
    return pa.table({
        "url": urls,
        "pagerank": pagerank(links),
        "content_pagerank": content_ranks,
        "inlinks": np.bincount(links.indices, minlength=len(urls)),
        "outlinks": np.diff(links.indptr),
        "click_depth": pa.array(depths, mask=np.isinf(depths)),
    })  # fmt: skip


def rank_domains(catalog: Catalog) -> pa.Table:
    """The nodes are the domains that were crawled or linked to."""
    edges = catalog.query(statement("analysis/domain_edges")).to_arrow_table()
    crawled = catalog.query("select distinct domain from pages").to_arrow_table()["domain"]
    domains = pc.unique(pa.chunked_array([*crawled.chunks, *edges["target_domain"].chunks], pa.string()))
    graph = _graph(len(domains), *(pc.index_in(column, domains).to_numpy() for column in edges.columns))
    linking = np.bincount(graph.indices, minlength=len(domains))
    return pa.table({"domain": domains, "pagerank": pagerank(graph), "linking_domains": linking})


def _graph(size: int, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> sparse.csr_array:
    """Repeated edges count once."""
    graph = sparse.csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(size, size))
    graph.data = np.ones(graph.nnz)
    return graph
