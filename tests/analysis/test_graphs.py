"""The measures of host_ranks and domain_ranks, against networkx."""

import networkx as nx
import numpy as np
import pytest

from linklake.analysis.graphs import communities, components, graph_of, harmonic

GRAPHS = {
    "empty": nx.DiGraph(),
    "no links": nx.empty_graph(3, nx.DiGraph),
    "one link": nx.DiGraph({0: [], 1: [2]}),
    "star": nx.DiGraph({0: range(1, 30)}),
    "chain": nx.path_graph(40, nx.DiGraph),
    "scattered": nx.gnm_random_graph(200, 150, seed=1, directed=True),
    "dense": nx.gnm_random_graph(120, 700, seed=2, directed=True),
}


def matrix(graph):
    return graph_of(len(graph), *np.array(graph.edges, np.int32).reshape(-1, 2).T)


def groups(numbers):
    return [set(np.flatnonzero(numbers == number)) for number in range(1, numbers.max(initial=0) + 1)]


@pytest.fixture(params=GRAPHS)
def graph(request):
    return GRAPHS[request.param]


def test_harmonic_centrality(graph):
    sums, estimated = harmonic(matrix(graph))
    assert (dict(enumerate(sums)), estimated) == (pytest.approx(nx.harmonic_centrality(graph)), False)


def test_components_are_numbered_by_size(graph):
    expected = sorted(nx.weakly_connected_components(graph), key=lambda nodes: (-len(nodes), min(nodes)))
    assert groups(components(matrix(graph))) == expected


def test_communities_are_connected_repeatable_and_as_good_as_louvains(graph):
    found, plain = groups(communities(matrix(graph))), graph.to_undirected()
    assert found == groups(communities(matrix(graph))) == sorted(found, key=len, reverse=True)
    assert nx.community.is_partition(plain, found)
    assert all(nx.is_connected(plain.subgraph(nodes)) for nodes in found)
    if graph.edges:
        louvain = nx.community.louvain_communities(plain, seed=1)
        assert nx.community.modularity(plain, found) >= nx.community.modularity(plain, louvain) - 0.02


def test_planted_communities_are_found():
    graph = nx.random_partition_graph([40, 30, 20, 10], 0.4, 0.005, seed=3, directed=True)
    assert groups(communities(matrix(graph))) == graph.graph["partition"]


def test_an_estimate_is_marked_close_and_repeatable():
    graph = matrix(nx.gnm_random_graph(800, 4000, seed=4, directed=True))
    (exact, _), (estimate, estimated) = harmonic(graph), harmonic(graph, exact_steps=0)
    assert estimated
    assert estimate == pytest.approx(exact, rel=0.08)
    assert list(estimate) == list(harmonic(graph, exact_steps=0)[0]) != list(exact)
