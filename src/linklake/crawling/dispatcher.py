"""The crawl loop: answers go into the frontier, and the URLs that they lead to go out to the fetchers."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

from linklake.crawling.compactor import Compactor
from linklake.crawling.extraction import Part, extract
from linklake.crawling.fetchers import Fetchers
from linklake.crawling.known_hosts import recall_hosts
from linklake.crawling.parsers import Parsers
from linklake.crawling.progress import Progress, Remainder
from linklake.crawling.session import Session
from linklake.crawling.time_left import time_left
from linklake.fetch.answers import answers_folder
from linklake.fetch.spool import Checkpoint
from linklake.frontier.dedupe import Deduper
from linklake.frontier.history import History
from linklake.frontier.planning import NOTHING, Planner
from linklake.frontier.request import Answer
from linklake.frontier.selection import Selector
from linklake.frontier.store import Frontier
from linklake.urls.normalize import host_of

POLL = 0.05  # an answer ends the wait sooner
LAST_POLL = 0.01
# A step's cost follows the frontier's size. Between two, rest this many times that cost: briefly while the parsers
# keep up, since hosts may be waiting for URLs, and longer when the processors are the limit.
SHORT_REST, LONG_REST = 2, 10
QUEUED_SECONDS = 4.0  # of work for each host, and more when the steps are far apart
FASTEST_REQUEST = 0.001


class Dispatcher:
    def __init__(self, session: Session, frontier: Frontier, history: History, progress: Progress) -> None:
        self.session, self.frontier, self.progress, self.settings = session, frontier, progress, frontier.settings
        self.planner, self.history = Planner(frontier), history
        self.deduper, self.selector = Deduper(self.planner), Selector(self.planner)
        self.level: int | None = None  # the next to settle; None when this run can settle no more
        self._answers: deque[Answer] = deque()
        self._cost = self._stepped_at = 0.0
        self._selected_for: object = None
        self._extract = partial(extract, lake=frontier.lake, crawl_id=frontier.crawl_id, settings=self.settings)
        self._work_folder = frontier.lake.work_folder(frontier.crawl_id)
        has_the_parts = session.parsers if frontier.lake.storage.is_shared_disk else session.pools.parsers
        self.compactor = Compactor(frontier, has_the_parts)
        self.parsers = Parsers(session.parsers, self._extract, self._receive_part)
        self.fetchers = Fetchers(session, frontier.ahead.rules, self._work_folder, self._receive_checkpoint)
        self._wake = threading.Event()

    def start(self) -> None:
        """Store what an earlier run fetched but did not get to parse, and open the first level."""
        lake = self.frontier.lake
        for file in sorted(answers_folder(self._work_folder).glob("*.answers")):
            if not lake.manifest.part(lake.live_part("pages", self.frontier.crawl_id, file.stem).name):
                self._receive_part(file, self._extract(self.session.pools.parsers, file))
            file.unlink(missing_ok=True)
        self._record_answers()
        self.fetchers.witnesses = recall_hosts(self.frontier, self.session)
        self.progress.done = self.frontier.stored_count()
        self._open_next_level()

    def settle_level(self, until: threading.Event, after_step: Callable[[], None]) -> None:
        """Work until the level has settled, or the time is up. After the run's last, let the fetchers finish."""
        level = self.level
        while not until.is_set():
            was_drained = self._is_drained()
            busy = self._step()
            after_step()
            if self.level != level:
                break
            if was_drained and not busy:
                self.level = None
                break
            if not busy:
                self._rest(until)
        if self.level is None:
            while not (self._is_drained() or until.is_set()):
                until.wait(LAST_POLL)
            self._record_answers()
            self.compactor.finish()

    def _step(self) -> bool:
        """Returns whether there may be more to do without waiting for an answer."""
        started = time.monotonic()
        self._record_answers()
        more = self.deduper.settle()
        more |= self.planner.plan()
        more = more or self.deduper.look_ahead()
        if self.planner.is_due == NOTHING:
            self._open_next_level()  # or the same again, once what a full host had left in it is skipped
            more = True
        if self._selected_for != self._state():
            self._send_requests()
            self._selected_for = self._state()
        self.compactor.step()
        self._stepped_at = time.monotonic()
        self._cost = self._stepped_at - started
        return more

    def _state(self) -> object:
        """What decides the next requests."""
        return (
            self.frontier.settled.revision,
            self.frontier.ahead.revision,
            self.frontier.forgotten,
            self.planner.plans,
            len(self.selector.sent),
        )

    def _record_answers(self) -> None:
        answers = [self._answers.popleft() for _ in range(len(self._answers))]
        self.deduper.record(answers)
        self.selector.received(answer.url for answer in answers)
        self.compactor.unrecorded.difference_update(answer.part for answer in answers)

    def _open_next_level(self) -> None:
        self.planner.open_next_level()
        self.level = self.planner.depth
        if self.level is None:
            self.fetchers.stop()
            self.progress.expect(0, Remainder())
        else:
            self.progress.name = f"level {self.level}"
            self.planner.plan()

    def _send_requests(self) -> None:
        if self.fetchers.stopping:
            return
        seconds = QUEUED_SECONDS + 2 * LONG_REST * self._cost
        pause = 0 if self.history.is_reusing else self.settings.delay  # a reused answer needs none
        per_host = 1 + math.ceil(self.settings.per_host * seconds / max(pause, FASTEST_REQUEST))
        requests = self.history.annotate(self.selector.select(per_host))
        new_seeds, self.deduper.new_seeds = self.deduper.new_seeds, []
        self.fetchers.send(requests, new_seeds)
        self.progress.expect(self.frontier.stored_count(), time_left(self.selector, self.session.hosts))

    def _rest(self, until: threading.Event) -> None:
        while not (until.is_set() or self._is_drained()):
            if self.session.stop_reason:
                self.fetchers.stop()
            keeping_up = len(self.parsers.backlog) <= self.session.parsers.size
            rest = SHORT_REST * self._cost if keeping_up else max(1.0, LONG_REST * self._cost)
            all_back = len(self._answers) >= len(self.selector.sent)
            if self._answers and (all_back or time.monotonic() > self._stepped_at + rest):
                return
            self._wake.wait(min(POLL, self._stepped_at + rest - time.monotonic()) if self._answers else POLL)
            self._wake.clear()

    def _is_drained(self) -> bool:
        return self.fetchers.have_stopped and not self.parsers.backlog

    def _receive_checkpoint(self, checkpoint: Checkpoint, answers: Path | None) -> None:
        self.progress.deadline = self.session.start_clock()
        self.session.network_is_down |= checkpoint.network_is_down
        self.session.has_heard |= checkpoint.has_heard
        self.progress.advance(len(checkpoint.fetched), checkpoint.errors)
        self._receive_answers(
            [Answer(url, host_of(url), None, reason, detail) for url, reason, detail in checkpoint.skips]
        )
        if answers:
            self.parsers.add(answers)

    def _receive_part(self, answers: Path, part: Part) -> None:
        self.compactor.unrecorded.update(page.part for page in part.pages[:1] if page.part)
        self.frontier.lake.manifest.update(add=part.files)
        answers.unlink()
        self._receive_answers(part.pages)

    def _receive_answers(self, answers: list[Answer]) -> None:
        self._answers += answers
        self._wake.set()
