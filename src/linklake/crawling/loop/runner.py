"""The loop that feeds a crawl's state with events, and has its commands carried out."""

import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from linklake.crawling.loop.deduping import Deduping
from linklake.crawling.loop.fetchers import Fetchers
from linklake.crawling.loop.known_hosts import start_fetching
from linklake.crawling.loop.messages import (
    Abort,
    Answered,
    Command,
    Compact,
    Dedupe,
    EndLevel,
    Event,
    Fetch,
    FetcherLost,
    Parse,
    Status,
    Store,
    Stored,
    Tick,
)
from linklake.crawling.loop.parsing import Parsing
from linklake.crawling.loop.state import CrawlState
from linklake.crawling.progress import Progress
from linklake.crawling.session import Session
from linklake.fetch.answers import Answers, answers_folder, read_answers, write_answers
from linklake.fetch.calls import FileCall, LoadHop, ReadFile
from linklake.frontier.request import saved_hop
from linklake.lake.layout import new_name
from linklake.workers.queues import TimedQueue


class CrawlLoop:
    """Each of `fetch`, `extract` and `dedupe` is the call of one task, and returns when the level has settled."""

    def __init__(self, session: Session, parsing: Parsing, deduping: Deduping, progress: Progress) -> None:
        self.session, self.parsing, self.deduping = session, parsing, deduping
        self.inbox: TimedQueue[Event] = TimedQueue()
        self.fetchers = Fetchers(session, deduping.settings, self.inbox)
        fetching = start_fetching(session, deduping.frontier, deduping.history)
        self.state = CrawlState(fetching, progress, deduping.planner.depth, self.fetchers.count)
        self.dedupes: SimpleQueue[Dedupe | None] = SimpleQueue()
        self._work_folder = session.lake.work_folder(deduping.frontier.crawl_id)

    def fetch(self) -> Exception | None:
        """Returns early if a fetcher is lost, with the cause. The next call replaces it."""
        try:
            self.fetchers.start()
        except Exception as error:  # noqa: BLE001 - nothing is half done, so the task may be retried
            return error
        self.state.progress.deadline = self.session.start_clock()
        event: Event = self._status()
        while True:
            if isinstance(event, FetcherLost):
                self.fetchers.drop(event.fetcher)
            for command in self.state.handle(event, time.monotonic()):
                self._start(command)
                if isinstance(command, EndLevel):
                    return command.error
            event = self._next_event()

    def extract(self) -> BaseException | None:
        return self.parsing.run(self.inbox)

    def dedupe(self, after_step: Callable[[], None]) -> None:
        for command in iter(self.dedupes.get, None):
            deduped = self.deduping.step(command)
            after_step()
            self.inbox.put(deduped)

    def report_status(self) -> None:
        """For any thread, as is `abort`."""
        self.inbox.put(self._status())

    def abort(self) -> None:
        self.inbox.put(Abort())
        self._end_stages()
        self.close()
        self.deduping.frontier.interrupt()

    def close(self) -> None:
        self.fetchers.close()

    def _status(self) -> Status:
        session = self.session
        is_held = session.is_paused or session.lake.storage.is_behind()
        return Status(session.parsers.size, is_held, must_stop=bool(session.stop_reason))

    def _next_event(self) -> Event:
        with suppress(Empty):
            return self.inbox.get(timeout=self.state.next_deadline - time.monotonic())
        return Tick()

    def _start(self, command: Command) -> None:
        match command:
            case Fetch(number, _, call) if isinstance(call, FileCall):
                self.inbox.put(Answered(number, self._answer(call)))
            case Fetch():
                self.fetchers.send(command)
            case Store():
                self.inbox.put(self._store(command))
            case Parse() | Compact():
                self.parsing.queue.put((command, None))
            case Dedupe():
                self.dedupes.put(command)
            case EndLevel(None):
                self.session.network_is_down = self.state.outages.network_is_down
                self._end_stages()

    def _end_stages(self) -> None:
        self.parsing.queue.put(None)
        self.dedupes.put(None)

    def _store(self, command: Store) -> Stored:
        """A page's robots.txt is on disk before the page is, since it names the site's sitemaps."""
        self.session.hosts.save(command.hosts)
        if not any(command.answers):
            return Stored(None)
        write_answers(file := answers_folder(self._work_folder) / f"{new_name()}.answers", command.answers)
        return Stored(file)

    def _answer(self, call: FileCall) -> object:
        if isinstance(call, ReadFile):
            return self.session.folder and self.session.folder.answer(call.request)
        file = saved_hop(self._work_folder, call.url)
        if isinstance(call, LoadHop):
            return next((reply for _, reply in read_answers(file).pages), None) if file.exists() else None
        write_answers(file, Answers([(call.request, call.reply)], []))
        return None
