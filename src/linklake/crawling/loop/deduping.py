"""The dedupe stage's work: answers go into the frontier, and the URLs that they lead to come out."""

import math
from collections import Counter

from linklake.crawling.loop.messages import Dedupe, Deduped
from linklake.frontier.dedupe import Deduper
from linklake.frontier.history import History
from linklake.frontier.planning import NOTHING, Planner
from linklake.frontier.request import CrawlRequest
from linklake.frontier.selection import Selector
from linklake.frontier.store import Frontier
from linklake.lake.compaction import Compaction, commit_compaction, plan_compactions

FASTEST_REQUEST = 0.001


class Deduping:
    def __init__(self, frontier: Frontier, history: History) -> None:
        self.frontier, self.history, self.lake, self.settings = frontier, history, frontier.lake, frontier.settings
        self.planner = Planner(frontier)
        self.deduper, self.selector = Deduper(self.planner), Selector(self.planner)
        self._compacting = 0
        self._selected_for: object = None
        self._open_next_level()

    def step(self, command: Dedupe) -> Deduped:
        self._record(command)
        has_more = self.planner.depth is not None and self._advance()
        is_running = bool(command.seconds) and self.planner.depth is not None
        requests = self._requests(command.seconds) if is_running else []
        compactions = self._compactions() if is_running else []
        new_seeds, self.deduper.new_seeds = self.deduper.new_seeds, []
        remaining = (self.selector.within_budget, self.selector.remaining) if is_running else (0, Counter[str]())
        return Deduped(self.planner.depth, has_more, requests, new_seeds, compactions, self.frontier.stored, *remaining)

    def _record(self, command: Dedupe) -> None:
        answers = [*command.skips, *(page for parsed in command.parsed for page in parsed.pages)]
        self.frontier.sitemaps |= command.sitemaps
        self.frontier.record(answers, [parsed.part for parsed in command.parsed])
        self.selector.received(answer.url for answer in answers)
        for compaction in command.compacted:
            self._commit(compaction)

    def _advance(self) -> bool:
        """Returns whether there may be more to do."""
        has_more = self.deduper.settle()
        has_more |= self.planner.plan()
        has_more = has_more or self.deduper.look_ahead()
        if self.planner.is_due == NOTHING:
            self._open_next_level()  # or the same again, once what a full host had left in it is skipped
            return self.planner.depth is not None
        return has_more

    def _open_next_level(self) -> None:
        self.planner.open_next_level()
        self.planner.plan()

    def _requests(self, seconds: float) -> list[CrawlRequest]:
        if self._selected_for == self._version():
            return []
        pause = 0 if self.history.is_reusing else self.settings.delay  # a reused answer needs none
        per_host = 1 + math.ceil(self.settings.per_host * seconds / max(pause, FASTEST_REQUEST))
        requests, self._selected_for = self.selector.select(per_host), self._version()
        return self.history.annotate(requests)

    def _version(self) -> object:
        """Of all that decides the next requests."""
        paths = self.frontier.settled.revision, self.frontier.ahead.revision
        return paths, self.frontier.forgotten, self.planner.plans, len(self.selector.sent)

    def _compactions(self) -> list[Compaction]:
        planned = (
            [] if self._compacting else [*plan_compactions(self.lake, self.frontier.crawl_id, self.frontier.parts)]
        )
        self._compacting += len(planned)
        return planned

    def _commit(self, compaction: Compaction) -> None:
        self._compacting -= 1
        if {path.name for path in self.lake.live_parts(compaction.tables[-1])}.issuperset(compaction.names):
            commit_compaction(self.lake, compaction)
            if "pages" in compaction.tables:
                self.frontier.rename_parts(compaction.names, compaction.new_name)
        else:  # one was replaced meanwhile
            self.lake.storage.delete(self.lake.live / table / compaction.new_name for table in compaction.tables)
