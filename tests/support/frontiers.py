"""A frontier with no crawl around it."""

import itertools

from linklake.crawling.commands import crawl_spec
from linklake.crawling.rows.link_rows import LinkRows
from linklake.frontier.dedupe import Deduper
from linklake.frontier.planning import Planner
from linklake.frontier.request import Answer
from linklake.frontier.selection import Selector
from linklake.frontier.store import Frontier
from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.recovery import recover
from linklake.lake.schema import LINKS, PAGE_PARTS
from linklake.parse.document import Link
from linklake.settings import Settings

part_numbers = itertools.count()


class BareFrontier:
    """Making another one on the same folder is what a run does after a kill."""

    def __init__(self, folder, seeds, **settings):
        rules = crawl_spec(seeds, Settings(**{"max_depth": None, "scope": "any", "workers": 1} | settings)).rules()
        lake = Lake(folder)
        recover(lake, trusting=True)
        self.frontier = Frontier(lake, 1, rules, {})
        if not self.frontier.settled.revision:
            self.frontier.add_seeds(seeds, listing=False)
        self.planner = Planner(self.frontier)
        self.deduper, self.selector = Deduper(self.planner), Selector(self.planner)

    def store(self, requests, graph):
        """Answer requests as a fetcher and a parser would."""
        refused = [request for request in requests if graph[request.url].disallowed]
        pages, links = [request for request in requests if request not in refused], LinkRows(1)
        for request in pages:
            node = graph[request.url]
            links.add(request.url, [Link(target, "redirect" if node.redirects else "a") for target in node.targets])
        rows = parquet.from_rows(PAGE_PARTS, [request._asdict() | {"crawl_id": 1} for request in pages])
        name = f"{next(part_numbers):08}"
        for table, part in {LINKS: links.to_arrow(), PAGE_PARTS: rows}.items():
            parquet.write(path := self.frontier.lake.live_part(table.name, 1, name), table, [part], live=True)
            self.frontier.lake.manifest.update(add=[path])
        answers = [Answer(request.url, request.host, path.name) for request in pages]
        return answers + [Answer(request.url, request.host, None, "robots", "line 1") for request in refused]

    def step(self, answers=(), per_host=3):
        """Do all that the answers allow, and return the next requests."""
        self.frontier.record(answers, [])
        self.selector.received(answer.url for answer in answers)
        while self.deduper.settle() or self.planner.plan() or self._next_level() or self.deduper.look_ahead():
            pass
        return self.selector.select(per_host) if self.planner.depth is not None else []

    def _next_level(self):
        if self.planner.due_count():
            return False
        self.planner.open_next_level()
        return self.planner.depth is not None and self.planner.plan()
