"""The flow's side of the fetchers: which of them has which host, and what they send back."""

import itertools
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from linklake.crawling.session import Session
from linklake.fetch.answers import answers_folder
from linklake.fetch.batch import Batch, FetcherSetup
from linklake.fetch.fetcher import POLL, fetch
from linklake.fetch.peers import Inquiry
from linklake.fetch.robots import Robots
from linklake.fetch.spool import Checkpoint, Spool
from linklake.frontier.request import CrawlRequest
from linklake.frontier.rules import Rules
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of
from linklake.workers.pool import in_background

ONE_FETCHER_RATE = 200  # below this --rate, one fetcher can use all of it, and never bursts
TAKEOVER_SECONDS = 0.2  # a fetcher that is alive after all needs this long to notice that it is shut out


@dataclass(eq=False)
class FetcherHandle:
    spool: Spool
    job: Future[None] | None = None
    replaces_another: bool = False
    has_stopped: bool = False
    requests: dict[str, CrawlRequest] = field(default_factory=dict)  # by URL, those that it has yet to answer
    hosts: Counter[str] = field(default_factory=Counter)  # of those
    domains: int = 0

    def forget(self, url: str) -> None:
        host = self.requests.pop(url).host
        self.hosts[host] -= 1
        if not self.hosts[host]:
            del self.hosts[host]


class Fetchers:
    """All hosts of a registered domain go to one fetcher. `receive` gets each checkpoint, and its answers file."""

    def __init__(
        self, session: Session, rules: Rules, work_folder: Path, receive: Callable[[Checkpoint, Path | None], None]
    ) -> None:
        self.session, self.rules, self.work_folder, self.receive = session, rules, work_folder, receive
        self.stopping = False
        self.witnesses: list[str] = []
        self._lock = threading.RLock()
        self._owners: dict[str, FetcherHandle] = {}  # by domain
        self._detours: dict[str, Robots] = {}  # by origin, each robots.txt that one fetcher reads for another
        self._inquiries: dict[int, Inquiry] = {}  # the open ones, by number
        self._numbers = itertools.count()
        answers_folder(work_folder).mkdir(parents=True, exist_ok=True)
        for spool in Spool.left_in(work_folder):
            self._discard(spool, aged=not rules.settings.dask)  # a shared disk has a clock of its own
        self.handles = [FetcherHandle(Spool.create(work_folder)) for _ in range(self._wanted())]

    @property
    def count(self) -> int:
        return len(self.handles)

    @property
    def have_stopped(self) -> bool:
        return all(handle.has_stopped for handle in self.handles)

    def send(self, requests: Iterable[CrawlRequest], new_seeds: list[str]) -> None:
        batches = [Batch(new_seeds=new_seeds) for _ in self.handles]
        with self._lock:
            for request in requests:
                handle = self._owner(request.host)
                batch = batches[self.handles.index(handle)]
                batch.requests.append(request)
                if not handle.hosts[request.host]:
                    batch.hosts |= self.session.hosts.current([request.host])
                handle.requests[request.url] = request
                handle.hosts[request.host] += 1
            for handle, batch in zip(self.handles, batches, strict=True):
                if batch.requests or new_seeds:
                    handle.spool.send(batch)

    def run(self, number: int, until: threading.Event) -> None:
        """Keep one fetcher going, and read its checkpoints. If it dies, this raises, and the next call replaces it."""
        handle = self.handles[number]
        while not (handle.has_stopped or until.is_set()):
            handle.job = handle.job or self._start(handle)
            ended = handle.job.done()
            with self._lock:
                handle.spool.hold(self.session.lake.storage.is_behind())
                self._read(handle.spool, handle)
                if ended and (error := handle.job.exception()):
                    self._replace(handle)
                    raise error
            handle.has_stopped = ended
            until.wait(POLL)

    def stop(self) -> None:
        with self._lock:
            if not self.stopping:
                self.stopping = True
                for handle in self.handles:
                    handle.spool.stop()

    def _wanted(self) -> int:
        settings = self.rules.settings
        # A browser may need any host.
        if settings.render or (settings.rate is not None and settings.rate <= ONE_FETCHER_RATE):
            return 1
        shared_limits = [settings.threads, *([settings.per_server] if settings.delay else [])]
        return min(self.session.fetchers.size, *shared_limits)

    def _start(self, handle: FetcherHandle) -> Future[None]:
        session = self.session
        unseen_for = -TAKEOVER_SECONDS if handle.replaces_another else session.unseen_for
        setup = FetcherSetup(
            self.rules,
            len(self.handles),
            session.parsers.size,
            unseen_for,
            self.work_folder,
            session.id,
            self.witnesses,
            session.hosts.current(host_of(f"{origin}/") for origin in self.witnesses),
        )
        return in_background(session.fetchers.run, fetch, handle.spool.folder, setup, session.access)

    def _owner(self, host: str) -> FetcherHandle:
        if len(self.handles) == 1:
            return self.handles[0]
        if (domain := domain_of(host)) not in self._owners:
            self._owners[domain] = min(self.handles, key=lambda handle: handle.domains)
            self._owners[domain].domains += 1
        return self._owners[domain]

    def _read(self, spool: Spool, handle: FetcherHandle | None, aged: bool = False) -> None:
        """A checkpoint's waits count from now or, if `aged`, from when it was written."""
        for checkpoint, written_at in spool.checkpoints():
            self.session.hosts.update(checkpoint.hosts, self.rules.settings.delay, written_at if aged else time.time())
            answers = None
            if checkpoint.answers and (file := spool.folder / checkpoint.answers).exists():
                answers = file.rename(answers_folder(self.work_folder) / file.name)
            if handle:
                for url in [*checkpoint.fetched, *(skip[0] for skip in checkpoint.skips)]:
                    handle.forget(url)
                self._forward(checkpoint.robots)
                self._inquire(self.handles.index(handle), checkpoint)
                if checkpoint.unknown_hosts:
                    spool.send(Batch(hosts=self.session.hosts.current(checkpoint.unknown_hosts)))
                self.receive(checkpoint, answers)

    def _forward(self, robots: dict[str, Robots]) -> None:
        for origin, message in robots.items():
            if message.detour:
                self._detours[origin] = message
            else:
                self._detours.pop(origin, None)
            host = host_of(message.detour[0] if message.detour else f"{origin}/")
            self._owner(host).spool.send(Batch(hosts=self.session.hosts.current([host]), robots={origin: message}))

    def _inquire(self, sender: int, checkpoint: Checkpoint) -> None:
        """Pass on its question about the network, and its verdicts on the others' questions."""
        if checkpoint.question:
            number, others = next(self._numbers), set(range(self.count)) - {sender}
            self._inquiries[number] = Inquiry(sender, checkpoint.question, others)
            for other in others:
                self.handles[other].spool.send(Batch(questions={number: checkpoint.question}))
        for number, verdict in checkpoint.verdicts.items():
            if (inquiry := self._inquiries.get(number)) and inquiry.settled_by(sender, verdict):
                del self._inquiries[number]
                self.handles[inquiry.asker].spool.send(Batch(verdicts=[inquiry.verdict]))

    def _replace(self, handle: FetcherHandle) -> None:
        """Give a new spool all that the dead fetcher had not answered."""
        self._discard(handle.spool, handle)
        handle.spool, handle.job, handle.replaces_another = Spool.create(self.work_folder), None, True
        handle.spool.send(Batch(list(handle.requests.values()), self.session.hosts.current(handle.hosts)))
        self._forward(
            {o: r for o, r in self._detours.items() if r.detour and self._owner(host_of(r.detour[0])) is handle}
        )
        dead = self.handles.index(handle)
        self._inquiries = {n: inquiry for n, inquiry in self._inquiries.items() if inquiry.asker != dead}
        handle.spool.send(Batch(questions={n: i.question for n, i in self._inquiries.items() if dead in i.awaited}))
        if self.stopping:
            handle.spool.stop()

    def _discard(self, spool: Spool, handle: FetcherHandle | None = None, aged: bool = False) -> None:
        spool.revoke()
        self._read(spool, handle, aged)
        shutil.rmtree(spool.folder, ignore_errors=True)
