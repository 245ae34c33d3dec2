"""Fetches one batch into its spool."""

import math
import pickle
import time
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from linklake.credentials import Credentials
from linklake.fetch.batch import Batch
from linklake.fetch.downloader import Downloader
from linklake.fetch.hosts import HostState
from linklake.fetch.http import Client, Reply
from linklake.fetch.politeness import Politeness
from linklake.fetch.scheduler import Coroutine, HostScheduler, Postponed
from linklake.fetch.spool import Spool, SpoolWriter, Superseded
from linklake.frontier.request import CrawlRequest

# A part is committed at whichever comes first. The seconds are what a kill can cost.
PART_SECONDS, PART_PAGES, PART_BYTES = 2.0, 400, 8_000_000
MAX_BACKLOG = 16  # parts that wait to be parsed; more would only fill the disk
TICK = 0.1
GRACE = 5.0  # for requests in flight, once told to stop


def fetch(folder: Path, credentials: Credentials) -> int:
    """Fetch what the batch still lacks, and return the number of pages that this added."""
    spool = Spool(folder)
    batch, writer = _claim(spool)
    with closing(writer), closing(Client(batch.rules.settings, credentials, batch.trusted, batch.guarded)) as client:
        return Fetcher(batch, writer, client).run()


def _claim(spool: Spool) -> tuple[Batch, SpoolWriter]:
    """Write the next checkpoint. On a cluster, an attempt that was given up for lost may get there first."""
    while True:
        batch: Batch = pickle.loads(spool.plan.read_bytes())
        writer = SpoolWriter(spool, _skip_stored(batch, spool))
        with suppress(Superseded):
            writer.commit({})
            return batch, writer


def _skip_stored(batch: Batch, spool: Spool) -> int:
    """Leave out what an earlier attempt stored, and return the number of the next checkpoint."""
    done: set[str] = set()
    number = 0
    for checkpoint in spool.checkpoints():
        number += 1
        done.update(checkpoint.fetched, (skip[0] for skip in checkpoint.skips))
        for host, updates in checkpoint.hosts.items():
            batch.hosts.setdefault(host, HostState()).update(updates)
    if number:
        batch.unseen_for = -2 * TICK  # an attempt that is alive after all needs a tick to notice
        batch.queues = {host: [t for t in queue if t.url not in done] for host, queue in batch.queues.items()}
    return number


class Fetcher:
    def __init__(self, batch: Batch, writer: SpoolWriter, client: Client) -> None:
        self.batch, self.writer, self.pages = batch, writer, 0
        self.settings = batch.rules.settings
        self.politeness = Politeness(
            self.settings, batch.hosts, self._owns, batch.rules.block.entry_for, batch.unseen_for
        )
        self.scheduler = HostScheduler(client.get, self.politeness.queue, batch.threads, batch.rate)
        self.downloader = Downloader(batch, self.politeness)

    def run(self) -> int:
        with closing(self.scheduler):
            for queue in map(deque, self.batch.queues.values()):
                for _ in range(min(self.settings.per_host, len(queue))):
                    self.scheduler.start(self._serve(queue))
            self._drive()
        self._commit()
        return self.pages

    def _drive(self) -> None:
        writer, scheduler = self.writer, self.scheduler
        sending, next_look, give_up = True, 0.0, math.inf
        while scheduler.coroutines and (give_up == math.inf or (scheduler.in_flight and time.monotonic() < give_up)):
            if (now := time.monotonic()) >= next_look:
                writer.check()
                if give_up == math.inf and writer.spool.stop.exists():
                    give_up, self.politeness.urgent = now + GRACE, True
                sending = give_up == math.inf and writer.spool.backlog() <= MAX_BACKLOG
                next_look = now + TICK
            full = writer.size >= PART_BYTES or len(writer.checkpoint.fetched) >= PART_PAGES
            if full or self.politeness.urgent or now - writer.since >= PART_SECONDS:
                self._commit()
            scheduler.step(TICK, sending)

    def _serve(self, queue: deque[CrawlRequest]) -> Coroutine[None]:
        while queue:
            request = queue.popleft()
            try:
                outcome = yield from self.downloader.download(request)
            except Postponed:
                continue
            if isinstance(outcome, Reply):
                self.writer.add(request, outcome)
                self.pages += 1
            else:
                self.writer.checkpoint.skips.append((request.url, *outcome))

    def _owns(self, host: str) -> bool:
        return self.batch.sole or host in self.batch.queues

    def _commit(self) -> None:
        self.writer.commit(self.politeness.take_updates())
