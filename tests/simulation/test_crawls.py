"""Seeded crawls with faults. A test's id is its seed; SEEDS=FIRST:END in the environment chooses others."""

import os
import random
from collections import Counter

import pytest

from linklake.lake import parquet
from linklake.settings import Settings
from linklake.urls.normalize import host_of
from support.graphs import breadth_first
from support.made_up_web import MadeUpWeb
from support.simulation import Simulation

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:60").split(":")))
LIMITS = {
    "max_depth": range(1, 4),
    "max_pages": range(3, 25),
    "max_pages_per_host": range(2, 7),
    "priority": [["[357]$"]],
}
FAULTS = {
    "kill": 0.01,
    "signal": 0.01,
    "pause": 0.01,
    "kill in a write": 0.02,
    "failed write": 0.02,
    "lost fetcher": 0.1,
    "lost parser": 0.2,
}
FORGETFUL = {"kill", "signal", "kill in a write", "failed write", "lost fetcher"}  # an answer may go unheard


def some_of(chance, options, share):
    return {name: value for name, value in options.items() if chance.random() < share}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_crawl_ends_politely_with_the_tables_of_a_plain_search(seed, tmp_path):
    chance = random.Random(seed)
    has_bad_night = chance.random() < 0.05
    web = MadeUpWeb(chance, redirects=not has_bad_night)
    limits = {name: chance.choice(values) for name, values in some_of(chance, LIMITS, 0.3).items()}
    pace = {"delay": chance.choice([0, 0.1, 1, 1]), "threads": chance.choice([1, 3, 99]), "workers": 1}
    pace |= some_of(chance, {"max_time": 40, "rate": 2, "per_server": 1}, 0.15)
    settings = Settings(**{"scope": "any", "max_depth": None} | limits | pace)
    simulation = Simulation(tmp_path, web, settings, chance)
    if has_bad_night:
        with simulation.crawl(publish=True):
            simulation.now += 3600
            web.hits.clear()
    simulation.faults, web.throttling = some_of(chance, FAULTS, 0.2), chance.choice([0, 0, 0.2])
    for host in web.hosts:
        if has_bad_night or chance.random() < 0.15:
            status = chance.choice([200, 403] if has_bad_night else [None, 503])
            web.trouble[host] = (chance.randint(2, 6), chance.uniform(1, 100), status)

    with simulation.crawl() as frontier:
        rows = frontier.rows().read_all().to_pylist()
        parts = frontier.lake.live_parts("pages", frontier.crawl_id)
        stored = [
            row for part in parts for rows in parquet.read(part, ["url", "status", "title"]) for row in rows.to_pylist()
        ]

    found = {row["url"]: (row["depth"], row["parent_url"], row["place"], row["reason"] or row["state"]) for row in rows}
    assert found == breadth_first(web.graph, web.seeds, **limits)
    check_pages(web, stored, {url for url, outcome in found.items() if outcome[-1] == "fetched"}, limits)
    is_all_heard = FORGETFUL.isdisjoint(simulation.happened) and not settings.max_time
    web.check_pauses(settings.delay, is_all_heard)
    if is_all_heard and not has_bad_night:  # but for a control request, which a row of redirects may cause
        assert web.pages_served().total() <= len(stored) + len(web.hosts)


def check_pages(web, stored, fetched, limits):
    urls = Counter(row["url"] for row in stored)
    assert set(urls.values()) == {1}
    assert fetched <= set(urls) if {"max_pages", "max_pages_per_host"} & set(limits) else fetched == set(urls)
    assert len(urls) <= 1.1 * limits.get("max_pages", 1000)
    assert max(Counter(map(host_of, urls)).values()) <= 2 * limits.get("max_pages_per_host", 1000)
    for url, status, title in (row.values() for row in stored):
        assert (status, title) == ((302, None) if web.graph[url].redirects else (200, f"Page {url}"))
