"""On random link graphs with redirects, a crawl equals a plain breadth-first search, however it is cut up."""

import random
from collections import deque

import pytest

from linklake.crawling.session import Session
from linklake.frontier import dedupe, planning
from support.lakes import Crawled
from support.web import page, redirect


def random_web(web, chance):
    sites = [web.site() for _ in range(4)]
    urls = [site / str(n or "") for site in sites for n in range(20)]
    graph = {}
    for url in urls:
        site = next(site for site in sites if url.startswith(site.url))
        moved = chance.random() < 0.2 and url != site.url
        graph[url] = moved, chance.sample(urls, 1 if moved else chance.randint(1, 5))
        site[url.removeprefix(site.origin)] = redirect(*graph[url][1]) if moved else page(*graph[url][1])
    return sites, graph


def search(graph, seeds, max_depth):
    depths, queue = {}, deque((seed, 0) for seed in seeds)
    while queue:
        url, depth = queue.popleft()
        if url not in depths and depth <= max_depth:
            depths[url] = depth
            moved, targets = graph[url]
            if moved:
                queue.appendleft((targets[0], depth))
            else:
                queue.extend((target, depth + 1) for target in targets)
    return depths


def crawl_in_pieces(lake, sites, chance, monkeypatch, **settings):
    """Small rounds, and a stop after a random number of looks at the clock."""
    monkeypatch.setattr(planning, "ROUND", chance.choice([5, 9, 17]))
    monkeypatch.setattr(dedupe, "BYTES_AT_ONCE", chance.choice([1, 20_000]))
    for stop in (chance.randint(5, 60), chance.randint(5, 60), 10**9):
        looks = iter(range(stop))
        monkeypatch.setattr(Session, "time_is_up", property(lambda _, looks=looks: next(looks, None) is None))
        if lake.crawl(*sites, delay=0.01, workers=chance.randint(1, 2), **settings).summary.state == "finished":
            break
    return lake


@pytest.mark.parametrize("seed", [1, 2])
def test_pages_and_depths_equal_a_reference_search(web, lake, monkeypatch, seed):
    chance = random.Random(seed)
    sites, graph = random_web(web, chance)
    crawl_in_pieces(lake, sites, chance, monkeypatch, max_depth=2 + seed)
    expected = search(graph, [site.url for site in sites], 2 + seed)
    assert sorted(lake.sql("select url, depth from pages")) == sorted(expected.items())
    assert sum(len(site.pages_requested) for site in sites) == len(expected) > 30


def test_a_budget_buys_the_same_pages_however_the_crawl_is_cut_up(web, lake, tmp_path, monkeypatch):
    chance = random.Random(3)
    sites, _ = random_web(web, chance)
    sites[0].robots("User-agent: *\nDisallow: /1")
    budgets = {"max_pages": 41, "max_pages_per_host": 12}
    whole = Crawled(tmp_path / "whole").crawl(*sites, **budgets)
    assert whole.summary.pages == 41
    assert crawl_in_pieces(lake, sites, chance, monkeypatch, **budgets).snapshot() == whole.snapshot()
