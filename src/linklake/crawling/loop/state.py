"""A running crawl as a state machine: events in, commands out. It does no I/O, and one thread owns it."""

import itertools
import math
from collections import defaultdict, deque
from collections.abc import Iterator

from linklake.crawling.loop.messages import (
    Abort,
    Answered,
    Command,
    Compact,
    Compacted,
    Dedupe,
    Deduped,
    EndLevel,
    Event,
    Failed,
    Fetch,
    FetcherLost,
    Parse,
    Parsed,
    Status,
    Store,
    Stored,
)
from linklake.crawling.progress import Progress, time_left
from linklake.errors import resumable
from linklake.fetch.answers import Answers
from linklake.fetch.calls import FileCall
from linklake.fetch.fetching import Fetching
from linklake.frontier.request import Answer
from linklake.lake.compaction import Compaction

# Answers are stored at whichever comes first. The seconds are what a kill can cost.
PART_SECONDS, PART_PAGES, PART_BYTES = 1.5, 400, 6_000_000
SCRAPED_PART_PAGES = 40  # such pages take ten times as long, and progress moves by parts
HURRIED_SECONDS = 0.15  # when a host has run out of URLs, and a parser is free to find it more
MAX_BACKLOG = 8  # files that wait for each parser; more would only fill the disk
GRACE = 5.0  # for requests in flight, once the run is stopping
# A dedupe's cost follows the frontier's size. Between two, rest this many times that cost: briefly while it is cheap
# and the parsers keep up, since hosts may be waiting for URLs.
SHORT_REST, LONG_REST, CHEAP_SECONDS = 2, 12, 0.3
QUEUED_SECONDS = 4.0  # of work for each host, and more when the dedupes are far apart


class CrawlState:
    def __init__(self, fetching: Fetching, progress: Progress, level: int | None, fetchers: int) -> None:
        self.fetching, self.politeness, self.progress = fetching, fetching.politeness, progress
        self.scheduler, self.outages = self.politeness.scheduler, fetching.downloader.retrier.outages
        self.level = level  # the one that is being settled; None when this run can settle no more
        self._status = Status(parsers=1)
        self._fetcher_of: defaultdict[str, int] = defaultdict(itertools.cycle(range(fetchers)).__next__)  # by host
        self._stop_by: float | None = None  # once no more requests are started
        self._is_fetching = True
        self._unstored_since = math.inf
        self._part_pages = SCRAPED_PART_PAGES if self.politeness.settings.scrapes else PART_PAGES
        self._storing = 0
        self._jobs: deque[Parse | Compact] = deque()  # that wait for a parser
        self._running = 0  # jobs
        self._unanswered = 0  # URLs on their way from the frontier to `_parsed` or `_skips`
        self._parsed: list[Parsed] = []
        self._skips: list[Answer] = []
        self._compacted: list[Compaction] = []
        self._returned = 0  # URLs in those lists
        self._deduping_since: float | None = None
        self._dedupe_cost, self._deduped_at, self._frontier_has_more = 0.0, self.now, True

    @property
    def now(self) -> float:
        return self.scheduler.now

    @property
    def next_deadline(self) -> float:
        """When a Tick is due, unless another event comes first."""
        fetching = self.scheduler.next_due if self._may_send else math.inf
        giving_up = self._stop_by if self._is_fetching and self._stop_by is not None else math.inf
        return min(fetching, giving_up, self._store_due, self._dedupe_due)

    def handle(self, event: Event, now: float) -> list[Command]:
        self.scheduler.now, level = now, self.level
        self._apply(event)
        if isinstance(event, FetcherLost):
            return [EndLevel(event.error)]
        if isinstance(event, Abort):
            return [self._store(), EndLevel()]
        commands: list[Command] = [*self._fetches(), *self._stores(), *self._parser_jobs()]
        if self.level != level:
            return [*commands, EndLevel()]
        if self._dedupe_due <= now:
            commands.append(self._dedupe())
        if self._is_idle():
            if self._is_fetching:
                raise resumable("The crawl waits for nothing that can come, which is a bug in linklake")
            self.level = None
            commands.append(EndLevel())
        return commands

    def _apply(self, event: Event) -> None:
        match event:
            case Answered(number, result) if self._is_fetching:
                self.scheduler.finish(number, result)
            case FetcherLost(fetcher) if self._is_fetching:
                for number, sent in list(self.scheduler.in_flight.items()):
                    if self._fetcher_of[sent.host] == fetcher and not isinstance(sent.call, FileCall):
                        self.scheduler.repeat(number, self.politeness.reply_ends_by(sent.host))
            case Stored(file):
                self._storing -= 1
                self._jobs += [Parse(file)] if file else []
            case Parsed(_, pages):
                self._running -= 1
                self._parsed.append(event)
                self.progress.done += len(pages)
                self._count_returned(len(pages))
            case Compacted(compaction):
                self._running -= 1
                self._compacted.append(compaction)
            case Failed(command):
                self._running -= 1
                self._jobs.appendleft(command)
            case Deduped():
                self._take_deduped(event)
            case Status():
                self._status = event
            case Abort() if self._is_fetching:
                self._end_fetching()

    # Fetching

    @property
    def _may_send(self) -> bool:
        is_backed_up = len(self._jobs) > MAX_BACKLOG * self._status.parsers
        return self._stop_by is None and not (self._status.is_held or is_backed_up)

    def _fetches(self) -> Iterator[Fetch]:
        if self._status.must_stop:
            self._stop()
        for number, sent in self.scheduler.take_due() if self._may_send else ():
            yield Fetch(number, self._fetcher_of[sent.host], sent.call)
        if self.outages.network_is_down:
            self._stop()
        if (
            self._is_fetching
            and self._stop_by is not None
            and (self._stop_by <= self.now or not self.scheduler.in_flight)
        ):
            self._end_fetching()

    def _stop(self) -> None:
        self._stop_by = self.now + GRACE if self._stop_by is None else self._stop_by

    def _end_fetching(self) -> None:
        self.fetching.controls.stop()
        self._is_fetching, self.politeness.urgent = False, True

    # Storing and parsing

    @property
    def _store_due(self) -> float:
        fetching = self.fetching
        is_full = fetching.size >= PART_BYTES or len(fetching.pages) >= self._part_pages
        if self.politeness.urgent or (fetching.has_results and (is_full or not fetching.queues)):
            return self.now
        is_hurried = fetching.has_run_out and self._running < self._status.parsers
        return self._unstored_since + (HURRIED_SECONDS if is_hurried else PART_SECONDS)

    def _stores(self) -> Iterator[Store]:
        if self.fetching.has_results:
            self._unstored_since = min(self._unstored_since, self.now)
        if self._store_due <= self.now:
            yield self._store()

    def _store(self) -> Store:
        (pages, skips), records, self.politeness.records = self.fetching.take(), self.politeness.records, []
        self.progress.errors += sum((reply.status or 500) >= 400 for _, reply in pages)
        self._skips += skips
        self._count_returned(len(skips))
        self._storing, self._unstored_since = self._storing + 1, math.inf
        return Store(Answers(pages, records), self.politeness.take_unsaved())

    def _parser_jobs(self) -> Iterator[Parse | Compact]:
        while self._jobs and self._running < self._status.parsers:
            self._running += 1
            yield self._jobs.popleft()

    # Dedupe

    def _count_returned(self, urls: int) -> None:
        self._returned += urls
        self._unanswered -= urls

    @property
    def _dedupe_due(self) -> float:
        has_news = self._parsed or self._skips or self._compacted
        if self._deduping_since is not None or not (has_news or self._frontier_has_more):
            return math.inf
        is_last = not (self._is_fetching or self._storing or self._running)
        if self._frontier_has_more or self._returned >= self._unanswered or is_last:
            return self.now
        is_cheap = self._dedupe_cost < CHEAP_SECONDS and not self._jobs
        return self._deduped_at + (
            SHORT_REST * self._dedupe_cost if is_cheap else max(1, LONG_REST * self._dedupe_cost)
        )

    def _dedupe(self) -> Dedupe:
        robots = self.fetching.downloader.robots
        seconds = QUEUED_SECONDS + 2 * LONG_REST * self._dedupe_cost if self._stop_by is None else 0
        command = Dedupe(self._parsed, self._skips, self._compacted, robots.sitemaps, seconds)
        self._parsed, self._skips, self._compacted, robots.sitemaps = [], [], [], {}
        self._returned, self._deduping_since = 0, self.now
        return command

    def _take_deduped(self, event: Deduped) -> None:
        assert self._deduping_since is not None
        self._dedupe_cost, self._deduped_at, self._deduping_since = self.now - self._deduping_since, self.now, None
        self._frontier_has_more = event.has_more
        self._jobs += map(Compact, event.compactions)
        for seed in event.new_seeds:
            self.fetching.downloader.rules.scope.add(seed)
        if self._stop_by is None:
            self._unanswered += len(event.requests)
            self.fetching.add(event.requests)
        self.progress.expect(event.stored, time_left(event.remaining, event.remaining_by_host, self.politeness))
        if event.level is None:
            self._stop()
        else:
            self.level, self.progress.name = event.level, f"level {event.level}"

    def _is_idle(self) -> bool:
        """Whether no command waits for its answer, and no deadline is to come."""
        is_waiting = self._is_fetching and (self.scheduler.in_flight or self._status.is_held)
        is_working = self._storing or self._running or self._deduping_since is not None
        return not (is_waiting or is_working) and self.next_deadline == math.inf
