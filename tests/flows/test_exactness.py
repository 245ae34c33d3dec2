"""On a random web of uneven hosts, a whole crawl equals a plain breadth-first search, however often it is paused."""

import random

from support.graphs import breadth_first, outcomes, random_graph
from support.web import page, redirect


def serve(web, chance):
    sites = [web.site() for _ in range(4)]
    graph = random_graph(chance, [site.origin for site in sites], 20)
    for site, latency in zip(sites, [0.15, 0, 0.01, 0], strict=True):
        site.robots("User-agent: *\nDisallow: /1$")
        for url, node in graph.items():
            if url.startswith(site.url):
                reply = redirect(*node.targets) if node.redirects else page(*node.targets)
                reply.latency, site[url.removeprefix(site.origin)] = latency, reply
    return sites, graph


def test_pages_links_and_urls_equal_a_reference_search(web, lake):
    limits = {"max_pages": 41, "max_pages_per_host": 12, "priority": ["7$"]}
    sites, graph = serve(web, random.Random(3))
    assert lake.crawl(*sites, max_time=0.6, **limits).summary.state == "paused"
    summary = lake.crawl(*sites, workers=2, **limits).summary
    expected = breadth_first(graph, [site.url for site in sites], **limits)
    assert outcomes(lake) == expected
    fetched = [url for url, outcome in expected.items() if outcome[-1] == "fetched"]
    assert sorted(lake.sql("select source_url, target_url from links")) == sorted(
        (url, target) for url in fetched for target in graph[url].targets
    )
    assert lake.sql("from bodies anti join pages using (content_hash)") == []
    assert sum(len(site.pages_requested) for site in sites) - summary.unused == len(fetched) > 30
    assert summary.unused <= 4
