"""The host scheduler and the politeness rules, against made-up servers and a fake clock."""

import heapq
import itertools
import math
import random
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.fetch.hosts import HostState
from linklake.fetch.http import HttpRequest, Reply
from linklake.fetch.politeness import Politeness
from linklake.fetch.scheduler import HostScheduler, Lookup
from linklake.settings import Settings
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of


class Simulation:
    """`answer` gives a request's status, headers and latency. `log` holds each one's host, start, end and status."""

    def __init__(self, answer, address_of=lambda host: host, unseen_for=math.inf, **options):
        self.answer, self.address_of, self.settings = answer, address_of, Settings(**options)
        self.now, self.log, self.replies, self._arrivals, self._order = 0.0, [], [], [], itertools.count()
        self.politeness = Politeness(self.settings, lambda _: None, unseen_for, 1, True, clock=lambda: self.now)
        limits = self.settings.threads, self.settings.rate
        self.scheduler = HostScheduler(self.politeness.queue, self._send, *limits, clock=lambda: self.now)

    def run(self, sizes):
        for host, size in sizes.items():
            urls = iter([f"http://{host}/{n}" for n in range(size)])
            for _ in range(self.settings.per_host):
                self.scheduler.start(self._serve(urls))
        while (wait := self.scheduler.send_due()) < math.inf or self._arrivals:
            if self._arrivals and self._arrivals[0][0] <= self.now + wait:
                self.now, _, sent, reply = heapq.heappop(self._arrivals)
                self.scheduler.finish(sent, reply, self.now)
            else:
                self.now += wait + 1e-9
        return self

    def grouped(self, key=lambda host: host):
        groups = defaultdict(list)
        for entry in self.log:
            groups[key(entry[0])].append(entry)
        return groups.values()

    def gaps(self):
        return [later[1] - earlier[2] for log in self.grouped() for earlier, later in itertools.pairwise(log)]

    def _serve(self, urls):
        for url in urls:
            self.replies.append((yield from self.politeness.ask(HttpRequest(url, 1, bool), "page")))

    def _send(self, sent):
        if isinstance(sent.request, Lookup):
            reply, latency = self.address_of(sent.request.host), 0.01
        else:
            status, headers, latency = self.answer(self, sent.request.url)
            reply = Reply(status=status, headers=headers, transient=status == 429 or status >= 500)
            self.log.append((host_of(sent.request.url), self.now, self.now + latency, status))
        heapq.heappush(self._arrivals, (self.now + latency, next(self._order), sent, reply))


def most_within(log, seconds):
    return max(sum(0 <= other[1] - entry[1] < seconds for other in log) for entry in log)


def most_at_once(log):
    return max(sum(other[1] <= entry[1] < other[2] for other in log) for entry in log)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.integers(), st.sampled_from([0.1, 1, 7]), st.integers(1, 5), st.integers(1, 9), st.none() | st.integers(1, 9))
def test_every_limit_holds_and_every_request_is_made(seed, delay, per_server, threads, rate):
    chance = random.Random(seed)
    sizes = {f"h{n}.d{chance.randrange(4)}.test": chance.randint(1, 6) for n in range(15)}
    addresses = {host: chance.choice(["a", "b", "c", None]) for host in sizes}
    run = Simulation(
        lambda *_: (chance.choice([200] * 8 + [429, 500]), {}, chance.expovariate(2)),
        addresses.get,
        delay=delay,
        per_server=per_server,
        threads=threads,
        rate=rate,
    ).run(sizes)
    assert len(run.replies) == sum(sizes.values())
    assert min(run.gaps()) >= delay - 1e-6
    for log in [*run.grouped(domain_of), *run.grouped(lambda host: addresses[host] or host)]:
        assert most_within(log, delay) <= per_server
    assert most_at_once(run.log) <= threads
    assert rate is None or most_within(run.log, 0.999) <= rate


def test_no_host_waits_longer_than_it_must():
    latencies = {"quick.test": 0.1, "slow.test": 9}
    run = Simulation(lambda _, url: (200, {}, latencies[host_of(url)])).run(dict.fromkeys(latencies, 5))
    assert run.gaps() == pytest.approx([1] * 8)


def test_subdomains_share_a_limit_and_use_all_of_it():
    run = Simulation(lambda *_: (200, {}, 0.001)).run({f"h{n}.big.test": 2 for n in range(150)})
    assert (most_within(run.log, 1), round(run.log[-1][1])) == (20, 14)


def test_per_host_requests_run_at_once_without_a_pause():
    assert most_at_once(Simulation(lambda *_: (200, {}, 1), delay=0, per_host=3).run({"a.test": 9}).log) == 3


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("delay", "allowed"), [(0.1, 0.7), (0, 0.2), (0.1, 2), (1, 5)])
def test_a_host_that_throttles_refuses_few_requests_and_no_page_is_lost(status, delay, allowed):
    def answer(run, url):
        served = [entry[1] for entry in run.log if entry[3] == 200]
        return status if served and run.now - served[-1] < allowed else 200, {}, 0.01

    run = Simulation(answer, delay=delay).run({"a.test": 40})
    assert {reply.status for reply in run.replies} == {200}
    assert len(run.log) <= 40 * 5 / 4
    assert run.now < 40 * max(allowed, 0.25) * 2


def test_a_raised_pause_sinks_back_and_is_little_raised_by_pages_that_always_fail():
    run = Simulation(lambda _, url: (503 if url[-2:] in ("/1", "/2", "/3") else 200, {}, 0.01), delay=0.1)
    gaps = run.run({"a.test": 50}).gaps()
    assert 0.1 < gaps[11] < 2.2
    assert gaps[11:] == pytest.approx(sorted(gaps[11:], reverse=True))
    assert gaps[-1] == pytest.approx(0.1)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_retry_after_holds_the_whole_host(status):
    run = Simulation(lambda run, _: (200, {}, 0.1) if run.log else (status, {"retry-after": "30"}, 0.1))
    assert run.run({"a.test": 2}).gaps() == pytest.approx([30, 1])
    assert [reply.status for reply in run.replies] == [200, 200]


def test_what_an_earlier_fetcher_knew_or_may_have_done_is_waited_for():
    run = Simulation(lambda *_: (200, {}, 0.1), unseen_for=0.25)
    run.politeness.add_hosts({"held.test": HostState(wait=20), "raised.test": HostState(raised_pause=4)})
    starts = {entry[0]: entry[1] for entry in run.run(dict.fromkeys(["held.test", "raised.test", "new.test"], 1)).log}
    assert starts == pytest.approx({"held.test": 20, "raised.test": 3.75, "new.test": 0.75})
