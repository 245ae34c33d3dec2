"""A fetcher: one process that requests the URLs of its hosts for as long as a run works on a crawl."""

import math
import time
from collections import Counter, deque
from contextlib import closing
from pathlib import Path

from linklake.fetch.access import Access
from linklake.fetch.answers import count_waiting
from linklake.fetch.batch import Batch, FetcherSetup
from linklake.fetch.downloader import Downloader
from linklake.fetch.hosts import Ownership
from linklake.fetch.http import Client, Reply
from linklake.fetch.outages import Outages
from linklake.fetch.peers import Peers, Question
from linklake.fetch.politeness import Politeness
from linklake.fetch.retries import Retrier
from linklake.fetch.robots_reader import RobotsReader
from linklake.fetch.scheduler import Coroutine, HostClosed, HostScheduler
from linklake.fetch.spool import SpoolWriter
from linklake.fetch.threads import RequestThreads
from linklake.frontier.request import CrawlRequest

# Answers are committed at whichever comes first. The seconds are what a kill can cost.
PART_SECONDS, PART_PAGES, PART_BYTES = 1.5, 400, 8_000_000
HURRIED_SECONDS = 0.15  # when a host has run out of URLs, and a parser is free to find it more
MAX_BACKLOG = 8  # files that wait for each parser; more would only fill the disk
POLL = 0.01
GRACE = 5.0  # for requests in flight, once told to stop


def fetch(spool: Path, setup: FetcherSetup, access: Access) -> None:
    """Fetch what comes through the spool, until told to stop."""
    with (
        closing(SpoolWriter(spool)) as writer,
        closing(Client(setup.rules.settings, access)) as client,
        closing(RequestThreads(client.get)) as threads,
    ):
        Fetcher(setup, writer, threads, client).run()


class Fetcher:
    def __init__(self, setup: FetcherSetup, writer: SpoolWriter, threads: RequestThreads, client: Client) -> None:
        self.setup, self.writer, self.threads, self.settings = setup, writer, threads, setup.rules.settings
        self.politeness = Politeness(
            self.settings, writer.add_request, setup.unseen_for, setup.fetchers, client.access.proxies.is_direct
        )
        self.politeness.add_hosts(setup.hosts)
        self.ownership = Ownership(alone=setup.fetchers == 1)
        self.peers = Peers()
        peers = None if self.ownership.alone else self.peers
        self.outages = Outages(self.politeness, setup.witnesses, self.ownership.covers, peers)
        retrier = Retrier(self.politeness, self.outages)
        self.robots = RobotsReader(retrier, setup.rules.block.entry_for, self.ownership)
        self.downloader = Downloader(setup, retrier, self.robots)
        rate = self.settings.rate and self.settings.rate / setup.fetchers
        max_in_flight = min(self.settings.threads // setup.fetchers, client.max_in_flight)
        self.scheduler = HostScheduler(self.politeness.queue, threads.send, max_in_flight, rate)
        self.waiting: dict[str, deque[CrawlRequest]] = {}  # by host
        self._serving: Counter[str] = Counter()  # by host, its coroutines
        self._backlog, self._ran_out = 0, False

    def run(self) -> None:
        self._commit()  # which says that fetching has begun
        next_poll, give_up, is_held = 0.0, math.inf, False
        while give_up == math.inf or (self.scheduler.in_flight and time.monotonic() < give_up):
            if (now := time.monotonic()) >= next_poll and give_up == math.inf:
                next_poll, give_up = now + POLL, now + GRACE if self.writer.is_stopped() else math.inf
                self._backlog, is_held = count_waiting(self.setup.work_folder), self.writer.is_held()
                for batch in self.writer.new_batches():
                    self._accept(batch)
            if self._should_commit(now):
                self._commit()
            sending = give_up == math.inf and not is_held and self._backlog <= MAX_BACKLOG * self.setup.parsers
            if done := self.threads.next_reply(min(POLL, self.scheduler.send_due() if sending else POLL)):
                self.scheduler.finish(*done)
        self._commit()

    def _accept(self, batch: Batch) -> None:
        self.politeness.add_hosts(batch.hosts)
        for seed in batch.new_seeds:
            self.setup.rules.scope.add(seed)
        for origin, robots in batch.robots.items():
            self.scheduler.start(self.robots.receive(origin, robots))
        self.peers.received += batch.verdicts
        for number, question in batch.questions.items():
            self.scheduler.start(self._judge(number, question))
        for request in batch.requests:
            self.waiting.setdefault(request.host, deque()).append(request)
            if self._serving[request.host] < self.settings.per_host:
                self._serving[request.host] += 1
                self.scheduler.start(self._serve(request.host))

    def _serve(self, host: str) -> Coroutine[None]:
        self.ownership.add(host)
        while queue := self.waiting.get(host):
            request = queue.popleft()
            try:
                outcome = yield from self.downloader.download(request)
            except HostClosed:  # the next try says so
                queue.appendleft(request)
                continue
            if isinstance(outcome, Reply):
                self.writer.add_page(request, outcome)
            else:
                self.writer.add_skip(request.url, *outcome)
        self._serving[host] -= 1
        if not self._serving[host]:
            del self._serving[host], self.waiting[host]
            self._ran_out = True

    def _judge(self, number: int, question: Question) -> Coroutine[None]:
        verdict = yield from self.outages.judge(question)
        self.peers.verdicts[number] = verdict

    def _should_commit(self, now: float) -> bool:
        writer = self.writer
        if self.politeness.urgent or self.politeness.unknown or self.robots.outgoing or self.outages.network_is_down:
            return True
        if self.peers.question or self.peers.verdicts:
            return True
        if writer.since is None:
            return False
        if writer.size >= PART_BYTES or len(writer.checkpoint.fetched) >= PART_PAGES or not self.waiting:
            return True
        hurried = self._ran_out and self._backlog < self.setup.parsers
        return now - writer.since >= (HURRIED_SECONDS if hurried else PART_SECONDS)

    def _commit(self) -> None:
        self.writer.checkpoint.network_is_down, self.outages.network_is_down = self.outages.network_is_down, False
        self.writer.checkpoint.unknown_hosts, self.politeness.unknown = list(self.politeness.unknown), set()
        self.writer.checkpoint.question, self.peers.question = self.peers.question, None
        self.writer.checkpoint.verdicts, self.peers.verdicts = self.peers.verdicts, {}
        hosts = self.politeness.take_updates(busy=self.waiting.keys() | self.outages.witnesses.keys())
        self.writer.commit(hosts, self.robots.take_outgoing())
        self._ran_out = False
