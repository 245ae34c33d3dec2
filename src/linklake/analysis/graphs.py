"""Measures of a directed graph, whose nodes are numbered. The same graph always gives the same results."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

Numbers = NDArray[np.int64]
DAMPING = 0.85
TOLERANCE = 1e-10
SEED = 1
EXACT_STEPS = 100_000_000  # nodes with links out, times nodes and edges
LEAST_SAMPLE = 200
DISTANCES_AT_ONCE = 1_000_000
LEIDEN_ROUNDS = 3


def graph_of(size: int, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> sparse.csr_array:
    """Repeated edges count once."""
    graph = sparse.csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(size, size))
    graph.data = np.ones(graph.nnz)
    return graph


def in_degrees(graph: sparse.csr_array) -> Numbers:
    return np.bincount(graph.indices, minlength=graph.shape[0])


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


def harmonic(graph: sparse.csr_array, exact_steps: int = EXACT_STEPS) -> tuple[NDArray[np.float64], bool]:
    """Each node's sum of 1 / distance from every other, and whether that is an estimate.

    In a large graph, direct links are still counted exactly, and longer paths from a sample of their starts.
    """
    size, starts = graph.shape[0], np.flatnonzero(np.diff(graph.indptr))
    affordable = max(LEAST_SAMPLE, exact_steps // max(1, size + graph.nnz))
    sample = np.random.RandomState(SEED).permutation(starts)[:affordable]  # numpy keeps this generator's output fixed
    from_afar, step = np.zeros(size), max(1, DISTANCES_AT_ONCE // max(1, size))
    for first in range(0, len(sample), step):
        distances = dijkstra(graph, indices=sample[first : first + step])
        from_afar += np.divide(1, distances, out=np.zeros_like(distances), where=distances > 1).sum(axis=0)
    sums = in_degrees(graph) + from_afar * (len(starts) / max(1, len(sample)))
    return sums.round(9), len(sample) < len(starts)  # so that equal sums are equal, in whatever order they were added


def components(graph: sparse.csr_array) -> Numbers:
    """Each node's weak component."""
    return _numbered_by_size(connected_components(graph, connection="weak")[1])


def communities(graph: sparse.csr_array) -> Numbers:
    """Each node's community by the Leiden method, which seeks a high modularity. A link's direction does not count."""
    labels = np.arange(graph.shape[0])
    if graph.nnz:
        from graspologic_native import leiden_csr

        both = (graph + graph.T).tocsr().sorted_indices()
        arrays = both.indptr.astype(np.int64), both.indices.astype(np.int32), np.ones(both.nnz)
        _, found = leiden_csr(*arrays, len(labels), iterations=LEIDEN_ROUNDS, seed=SEED)
        labels[list(found)] = len(labels) + np.fromiter(found.values(), int)
    return _numbered_by_size(labels)


def _numbered_by_size(labels: Numbers) -> Numbers:
    """From 1 for the largest group. Of two as large, the one with the first node comes first."""
    _, firsts, groups, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[groups] + 1
