"""In whatever order the answers come, and whenever the run is killed, the frontier ends as a plain search does."""

import random
import tempfile
from collections import Counter

from hypothesis import example, given, settings
from hypothesis import strategies as st

from linklake.urls.normalize import host_of
from support.frontiers import BareFrontier
from support.graphs import breadth_first, random_graph

LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "max_depth": st.integers(1, 4),
        "max_pages": st.integers(10, 40),
        "max_pages_per_host": st.integers(3, 10),
        "priority": st.just(["[357]$"]),
    },
)


def crawl_at_random(folder, graph, seeds, chance, limits):
    """The first seed's host is slow, so the others get ahead. Returns the outcomes, and the URLs that were stored."""
    run, stored = BareFrontier(folder, seeds, **limits), []
    waiting = run.step()
    while run.planner.depth is not None:
        assert waiting, "the crawl is stuck"
        slow = {request for request in waiting if request.host == host_of(seeds[0])} if chance.random() < 0.7 else ()
        arriving = [request for request in waiting if request not in slow and chance.random() < 0.9] or waiting
        answers = run.store(arriving, graph)
        stored += [answer.url for answer in answers if answer.part]
        if chance.random() < 0.1:
            run.frontier.close()
            run, waiting, answers = BareFrontier(folder, seeds, **limits), [], []
        waiting = [request for request in waiting if request not in arriving] + run.step(answers)
    rows = run.frontier.rows().read_all().to_pylist()
    run.frontier.close()
    found = {row["url"]: (row["depth"], row["parent_url"], row["place"], row["reason"] or row["state"]) for row in rows}
    return found, stored + [request.url for request in waiting if not graph[request.url].disallowed]


@settings(max_examples=6, derandomize=True, database=None, deadline=None)
@given(st.integers(0, 10**6), LIMITS)
@example(1, {"max_pages": 30, "max_pages_per_host": 9, "priority": ["[357]$"]})
@example(2, {"max_depth": 3})
def test_paths_places_and_states_equal_a_breadth_first_search(seed, limits):
    chance = random.Random(seed)
    origins = [f"http://{name}.test" for name in "abcd"]
    graph, seeds = random_graph(chance, origins, 14), [f"{origin}/" for origin in origins[:3]]
    with tempfile.TemporaryDirectory() as folder:
        found, requested = crawl_at_random(folder, graph, seeds, chance, limits)
    expected = breadth_first(graph, seeds, **limits)
    assert found == expected
    assert len(requested) == len(set(requested)) <= 1.1 * limits.get("max_pages", 1000)
    assert max(Counter(map(host_of, requested)).values()) <= 2 * limits.get("max_pages_per_host", 1000)
    if not {"max_pages", "max_pages_per_host"} & set(limits):
        assert set(requested) == {url for url, outcome in expected.items() if outcome[-1] == "fetched"}
