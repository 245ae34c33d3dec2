"""Random link graphs, and what a plain breadth-first crawl of one gives."""

import hashlib
import re
from collections import Counter
from typing import NamedTuple

from linklake.urls.normalize import host_of


class Node(NamedTuple):
    targets: list
    redirects: bool = False
    disallowed: bool = False


def random_graph(chance, origins, size, redirecting=0.2):
    """Each site's pages link mostly to each other. Some redirect, and robots.txt disallows each /1."""
    pages = {origin: [f"{origin}/{n or ''}" for n in range(size)] for origin in origins}
    everywhere = [url for urls in pages.values() for url in urls]
    graph = {}
    for urls in pages.values():
        for url in urls:
            redirects = chance.random() < redirecting and url != urls[0]
            count = 1 if redirects else chance.randint(1, 5)
            targets = [chance.choice(chance.choice([urls, urls, everywhere])) for _ in range(count)]
            graph[url] = Node(targets, redirects, url == urls[1])
    return graph


def breadth_first(graph, seeds, max_depth=None, max_pages=None, max_pages_per_host=None, priority=()):
    """One URL at a time. Returns each URL's depth, parent, place and state, or its reason for being skipped."""
    paths = {url: (0, 0, False, (n,), None) for n, url in enumerate(seeds)}  # depth, hops, late, turn, parent
    states, places, spent = {}, {}, Counter()

    def rank(url):
        _, hops, late, turn, _ = paths[url]
        return late if hops else not any(re.search(pattern, url) for pattern in priority), turn

    def offer(url, path):
        if states.get(url) != "fetched" and (url not in paths or path < paths[url]):
            paths[url] = path
            states.pop(url, None)
            if max_depth is not None and path[0] > max_depth:
                states[url] = "max_depth"

    def over_budget(url):
        if spent[host_of(url)] == max_pages_per_host:
            return "max_pages_per_host"
        return "max_pages" if spent.total() == max_pages else None

    depth = 0
    while level := [url for url in paths if paths[url][0] == depth]:
        ranks, tried = sorted(set(map(rank, level))), set()
        while waiting := [url for url in paths if paths[url][0] == depth and url not in states and url not in tried]:
            url = min(waiting, key=lambda url: (paths[url][1], rank(url), hashlib.md5(url.encode()).digest()[::-1]))
            tried.add(url)
            if over_budget(url):
                continue
            node, (_, hops, _, turn, _) = graph[url], paths[url]
            if node.disallowed:
                states[url] = "robots"
                continue
            states[url], places[url] = "fetched", ranks.index(rank(url))
            spent[host_of(url)] += 1
            for position, target in enumerate(node.targets):
                by_redirect = (depth, hops + 1, rank(url)[0], turn, url)
                offer(
                    target, by_redirect if node.redirects else (depth + 1, 0, False, (places[url], hops, position), url)
                )
        states |= {url: reason for url in paths if url not in states and (reason := over_budget(url))}
        depth += 1
    return {url: (path[0], path[4], places.get(url), states[url]) for url, path in paths.items()}


def outcomes(lake):
    """The same, from a lake."""
    rows = lake.sql("""
        select url, coalesce(pages.depth, urls.depth), coalesce(pages.parent_url, urls.parent_url), place,
            coalesce(reason, state)
        from urls full join pages using (url)
    """)
    return {url: tuple(rest) for url, *rest in rows}
