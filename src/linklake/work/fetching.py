"""Fetches one batch into its spool."""

import math
import pickle
import time
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from linklake.credentials import Credentials
from linklake.frontier.ticket import Ticket
from linklake.lake.spool import Spool, SpoolWriter, Superseded
from linklake.web.hosts import HostState
from linklake.web.http import Client, Reply
from linklake.web.manners import Manners
from linklake.web.pacing import Errand, Pacer, Postponed
from linklake.work.batch import Batch
from linklake.work.visit import Visitor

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
    """Write the next receipt. On a cluster, an attempt that was given up for lost may get there first."""
    while True:
        batch: Batch = pickle.loads(spool.plan.read_bytes())
        writer = SpoolWriter(spool, _catch_up(batch, spool))
        with suppress(Superseded):
            writer.commit({})
            return batch, writer


def _catch_up(batch: Batch, spool: Spool) -> int:
    """Leave out what an earlier attempt stored, and return the number of the next receipt."""
    done: set[str] = set()
    number = 0
    for receipt in spool.receipts():
        number += 1
        done.update(receipt.fetched, (skip[0] for skip in receipt.skips))
        for host, news in receipt.hosts.items():
            batch.hosts.setdefault(host, HostState()).update(news)
    if number:
        batch.unseen_for = -2 * TICK  # an attempt that is alive after all needs a tick to notice
        batch.queues = {host: [t for t in queue if t.url not in done] for host, queue in batch.queues.items()}
    return number


class Fetcher:
    def __init__(self, batch: Batch, writer: SpoolWriter, client: Client) -> None:
        self.batch, self.writer, self.pages = batch, writer, 0
        self.settings = batch.rules.settings
        self.manners = Manners(self.settings, batch.hosts, self._owns, batch.rules.block.entry_for, batch.unseen_for)
        self.pacer = Pacer(client.get, self.manners.gate, batch.threads, batch.rate)
        self.visitor = Visitor(batch, self.manners)

    def run(self) -> int:
        with closing(self.pacer):
            for queue in map(deque, self.batch.queues.values()):
                for _ in range(min(self.settings.per_host, len(queue))):
                    self.pacer.start(self._serve(queue))
            self._drive()
        self._commit()
        return self.pages

    def _drive(self) -> None:
        writer, pacer = self.writer, self.pacer
        sending, next_look, give_up = True, 0.0, math.inf
        while pacer.errands and (give_up == math.inf or (pacer.in_flight and time.monotonic() < give_up)):
            if (now := time.monotonic()) >= next_look:
                writer.check()
                if give_up == math.inf and writer.spool.stop.exists():
                    give_up, self.manners.urgent = now + GRACE, True
                sending = give_up == math.inf and writer.spool.backlog() <= MAX_BACKLOG
                next_look = now + TICK
            full = writer.size >= PART_BYTES or len(writer.receipt.fetched) >= PART_PAGES
            if full or self.manners.urgent or now - writer.since >= PART_SECONDS:
                self._commit()
            pacer.step(TICK, sending)

    def _serve(self, queue: deque[Ticket]) -> Errand[None]:
        while queue:
            ticket = queue.popleft()
            try:
                outcome = yield from self.visitor.visit(ticket)
            except Postponed:
                continue
            if isinstance(outcome, Reply):
                self.writer.add(ticket, outcome)
                self.pages += 1
            else:
                self.writer.receipt.skips.append((ticket.url, *outcome))

    def _owns(self, host: str) -> bool:
        return self.batch.sole or host in self.batch.queues

    def _commit(self) -> None:
        self.writer.commit(self.manners.take_news())
