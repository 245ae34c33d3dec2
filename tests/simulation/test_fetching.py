"""Many more seeds, on larger webs: the real loop and state machine, with a frontier and a parser that are mere sets.

A test's id is its seed; SEEDS=FIRST:END in the environment chooses others.
"""

import os
import random
from collections import Counter
from datetime import datetime
from types import SimpleNamespace

import pytest

from linklake.crawling.commands import crawl_spec
from linklake.crawling.loop.messages import Deduped, Parsed
from linklake.crawling.loop.runner import CrawlLoop
from linklake.crawling.progress import Progress
from linklake.fetch import fetching
from linklake.fetch.answers import read_answers
from linklake.frontier.request import Answer, CrawlRequest
from linklake.lake.layout import Lake
from linklake.settings import Settings
from linklake.urls.normalize import host_of
from support.graphs import breadth_first
from support.made_up_web import MadeUpWeb
from support.simulation import Run, Simulation

SEEDS = range(*map(int, os.environ.get("SEEDS", "0:300").split(":")))


class PlainFrontier:
    """It stands in for the dedupe stage and the extract stage."""

    def __init__(self, web, settings):
        self.web, self.settings, self.seen, self.outcomes = web, settings, set(), []
        self.planner, self.history = SimpleNamespace(depth=0), SimpleNamespace(sample=[], started_at=datetime.now())
        ahead = SimpleNamespace(rules=crawl_spec(web.seeds, settings).rules())
        knows_nothing = {
            "good_pages": lambda count: [],
            "answered_sites": set,
            "working_sites": set,
            "first_seeds": set,
        }
        self.frontier = SimpleNamespace(crawl_id=1, ahead=ahead, rules=ahead.rules, **knows_nothing)

    def work(self, job):
        return read_answers(job.file).pages

    def commit(self, file, pages):
        self.outcomes += [(request.url, reply.status) for request, reply in pages]
        return Parsed(file.name, [Answer(request.url, request.host, file.name) for request, _ in pages])

    def step(self, command):
        self.outcomes += [(skip.url, skip.reason) for skip in command.skips]
        found = (url for parsed in command.parsed for page in parsed.pages for url in self.web.graph[page.url].targets)
        new = [url for url in dict.fromkeys([*self.web.seeds, *found]) if url not in self.seen]
        self.seen.update(new)
        self.planner.depth += len(command.skips) + sum(len(parsed.pages) for parsed in command.parsed)
        level = self.planner.depth // 10 if self.planner.depth < len(self.seen) else None
        requests = [CrawlRequest(url, host_of(url), 1, None, 0, "a", False) for url in new]
        return Deduped(level, False, requests, [], [], 0, 0, Counter())


@pytest.mark.parametrize("seed", SEEDS)
def test_each_url_gets_its_own_answer_once_within_every_limit(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    if not seed % 3:
        monkeypatch.setattr(fetching, "MOST_URLS_BEGUN", 2)
    web = MadeUpWeb(chance, most_hosts=10)
    pace = {"delay": [0, 0.1, 1], "threads": [1, 3, 99], "rate": [None, None, 2], "per_server": [1, 3, 20]}
    settings = Settings(scope="any", max_depth=None, **{name: chance.choice(each) for name, each in pace.items()})
    simulation, frontier = Simulation(tmp_path, web, settings, chance), PlainFrontier(web, settings)
    simulation.faults = chance.choice([{}, {"pause": 0.01, "lost fetcher": 0.03, "lost parser": 0.05}])
    web.throttling = chance.choice([0, 0.2])
    if chance.random() < 0.3:
        web.cut_off(simulation.now + chance.uniform(20, 60), chance.uniform(1, 100))
    for host in web.hosts:
        if chance.random() < 0.15:
            web.trouble[host] = (chance.randint(3, 6), chance.uniform(1, 100), chance.choice([None, 503]))

    with simulation.running():
        run = Run(simulation)
        run.attach(CrawlLoop(simulation.session_on(Lake(tmp_path)), frontier, frontier, Progress()))
        run.run_levels()

    nodes = {url: web.graph[url] for url in breadth_first(web.graph, web.seeds)}
    expected = [(url, "robots" if node.disallowed else 302 if node.redirects else 200) for url, node in nodes.items()]
    assert Counter(frontier.outcomes) == Counter(expected)
    web.check_pauses(settings.delay, is_all_heard="lost fetcher" not in simulation.happened)
    hits = [hit for hits in web.hits.values() for hit in hits]
    assert max(sum(other.start <= hit.start < other.end for other in hits) for hit in hits) <= settings.threads
    for seconds, most in [(0.999, settings.rate), (settings.delay, settings.delay and settings.per_server)]:
        assert not most or max(sum(0 <= other.start - hit.start < seconds for other in hits) for hit in hits) <= most
