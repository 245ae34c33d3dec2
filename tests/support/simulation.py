"""Whole crawls on one thread, with a made-up clock and web, and a disk that fails when a seed says so.

The loop, the state machine, the frontier, the parser and the lake's files are the real ones. In the place of
processes and threads there is a list of actions, each with its time.
"""

import contextlib
import errno
import heapq
import itertools
import math
import os
import queue
from collections import Counter
from functools import partial
from types import SimpleNamespace
from unittest import mock

from linklake.crawling import session
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.commands import crawl_spec
from linklake.crawling.loop import known_hosts, runner
from linklake.crawling.loop.messages import Abort, Answered, Compacted, Failed, FetcherLost, Parse
from linklake.crawling.publishing import finish, outcome
from linklake.credentials import Credentials
from linklake.fetch.calls import Lookup
from linklake.fetch.politeness import hosts
from linklake.frontier import store
from linklake.lake import crawls
from linklake.lake.layout import Lake
from linklake.lake.publishing import sweep
from linklake.lake.recovery import recover
from linklake.urls.normalize import host_of
from linklake.workers.pool import WorkerDied

MOST_EVENTS, MOST_RUNS = 50_000, 200
RESTART = 1.0  # seconds between two runs


class Killed(BaseException):
    pass


class Hang(AssertionError):
    pass


class InThisProcess:
    size = 2

    def run(self, function, *arguments):
        return function(*arguments)

    def stop_workers(self):
        pass


class Simulation:
    """`faults` has the chance of each kind at each of its occasions. No more than `most_faults` happen."""

    def __init__(self, folder, web, settings, chance):
        self.folder, self.web, self.settings, self.chance = folder, web, settings, chance
        self.faults, self.most_faults, self.happened = {}, 4, Counter()
        self.now, self.events = 1000.0, 0

    def happens(self, fault):
        if self.happened.total() < self.most_faults and self.chance.random() < self.faults.get(fault, 0):
            self.happened[fault] += 1
            return True
        return False

    @contextlib.contextmanager
    def running(self):
        clock = SimpleNamespace(monotonic=lambda: self.now, time=lambda: self.now, time_ns=hosts.time.time_ns)
        with contextlib.ExitStack() as stack:
            for module in (runner, hosts, known_hosts, session):
                stack.enter_context(mock.patch.object(module, "time", clock))
            stack.enter_context(mock.patch("os.fsync", lambda file: None))
            stack.enter_context(mock.patch("os.replace", partial(self._replace, os.replace)))
            stack.enter_context(mock.patch.object(store, "CHECKPOINT_ROWS", self.chance.choice([20, 10_000])))
            yield

    def session_on(self, lake):
        pools = SimpleNamespace(size=1, fetchers=InThisProcess(), parsers=InThisProcess())
        access = SimpleNamespace(credentials=Credentials(), proxies=SimpleNamespace(is_direct=lambda host: True))
        return session.Session(lake, self.settings, pools, access, self.web.seeds)

    @contextlib.contextmanager
    def crawl(self, publish=False):
        """Run and resume until the crawl is over. Yields its frontier."""
        with self.running():
            for _ in range(MOST_RUNS):
                with contextlib.closing(RunWithLake(self)) as run:
                    if run.finishes():
                        self.faults = {}
                        yield run.active.frontier
                        if publish:
                            finish(run.active, *outcome(run.active))
                            sweep(run.active.lake)
                        return
                self.now += RESTART
        raise Hang("the runs get nowhere")

    def _replace(self, replace, source, target):
        """Every file of a lake is put in its place by this."""
        if self.happens("failed write"):
            raise OSError(errno.ENOSPC, "No space left on device")
        if self.happens("kill in a write"):
            raise Killed
        replace(source, target)


class Run:
    """One process's life. To the loop it is the inbox and the fetchers, and it has the other stages' work done."""

    count = 2

    def __init__(self, simulation):
        self.simulation, self.chance, self.happens = simulation, simulation.chance, simulation.happens
        self.is_aborted = False
        self._actions, self._order = [], itertools.count()
        self._lives = [0] * self.count  # of each fetcher, so that a lost one gives no more answers
        self._hosts = [set() for _ in range(self.count)]

    def attach(self, loop):
        self.loop, self.session = loop, loop.session
        loop.inbox = loop.fetchers = self
        loop.parsing.queue = SimpleNamespace(put=lambda job: job and self._later(1.0, self._parse, job[0]))
        loop.dedupes = SimpleNamespace(put=lambda command: command and self._later(0.5, loop.deduping.step, command))
        if self.simulation.settings.max_time:
            self._at(self.simulation.settings.max_time + 0.01, loop.report_status)

    def run_levels(self):
        while self.loop.state.level is not None and not self.is_aborted:
            self.loop.fetch()

    def put(self, event):
        self._at(0, lambda: event)

    def get(self, timeout):
        simulation, deadline = self.simulation, self.simulation.now + max(0, timeout) + 1e-9
        if (events := simulation.events + 1) > MOST_EVENTS:
            raise Hang("the events have no end")
        simulation.events = events
        if self.happens("kill"):
            raise Killed
        if self.happens("signal"):
            self.is_aborted = True
            return Abort()
        if not self.session.is_paused and self.happens("pause"):
            self._set_paused(True)
            self._later(30, self._set_paused, False)
        while self._actions and self._actions[0][0] <= deadline:
            moment, _, action = heapq.heappop(self._actions)
            simulation.now = max(simulation.now, moment)
            if (event := action()) is not None:
                return event
        if deadline == math.inf:
            raise Hang("a command has no answer")
        simulation.now = deadline
        raise queue.Empty

    def start(self):
        pass

    def drop(self, fetcher):
        self._lives[fetcher] += 1
        self.simulation.web.hang_up(self._hosts[fetcher], self.simulation.now)

    def send(self, command):
        number, fetcher, call = command
        web, now = self.simulation.web, self.simulation.now
        result, seconds = ("192.0.2.1", 0.01) if isinstance(call, Lookup) else web.answer(call.url, now)
        self._hosts[fetcher].add(host_of(call.url))
        life, event = self._lives[fetcher], Answered(number, result)
        if self.happens("lost fetcher"):
            event = FetcherLost(fetcher, WorkerDied(-9))
        self._at(seconds, self._deliver, fetcher, life, event)

    def _deliver(self, fetcher, life, event):
        return event if self._lives[fetcher] == life else None

    def _parse(self, job):
        result = self.loop.parsing.work(job)
        if self.happens("lost parser"):
            return Failed(job)
        return self.loop.parsing.commit(job.file, result) if isinstance(job, Parse) else Compacted(*job)

    def _set_paused(self, is_paused):
        self.session.is_paused = is_paused
        self.loop.report_status()

    def _later(self, about, action, *arguments):
        self._at(about * self.chance.choice([0.02, 0.2, 1, 4]), action, *arguments)

    def _at(self, seconds, action, *arguments):
        heapq.heappush(self._actions, (self.simulation.now + seconds, next(self._order), partial(action, *arguments)))


class RunWithLake(Run):
    active = None

    def finishes(self):
        try:
            self.attach(self._open())
            self.run_levels()
            self.session.hosts.close()
            if self.is_aborted:
                return False
            if (state := outcome(self.active))[0] != "paused":
                return True
            finish(self.active, *state)
            self.active.frontier.checkpoint()
        except (Killed, OSError) as error:
            assert isinstance(error, Killed) or error.errno == errno.ENOSPC, error
        return False

    def close(self):
        self.simulation.web.hang_up(self.simulation.web.hosts, self.simulation.now)
        if self.active:
            self.active.frontier.close()

    def _open(self):
        settings, seeds = self.simulation.settings, self.simulation.web.seeds
        recover(lake := Lake(self.simulation.folder), trusting=True)
        unfinished = next(iter(crawls.unfinished(lake)), None)
        self.active = ActiveCrawl(self.simulation.session_on(lake), crawl_spec(seeds, settings), unfinished)
        return self.active.start()
