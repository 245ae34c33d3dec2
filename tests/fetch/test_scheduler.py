"""The host scheduler and the politeness rules, against made-up servers and a fake clock."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.fetch.politeness.hosts import HostState
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of
from support.scheduling import Scheduling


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
    run = Scheduling(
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
    run = Scheduling(lambda _, url: (200, {}, latencies[host_of(url)])).run(dict.fromkeys(latencies, 5))
    assert run.gaps() == pytest.approx([1] * 8)


def test_subdomains_share_a_limit_and_use_all_of_it():
    run = Scheduling(lambda *_: (200, {}, 0.001)).run({f"h{n}.big.test": 2 for n in range(150)})
    assert (most_within(run.log, 1), round(run.log[-1][1])) == (20, 14)


def test_per_host_requests_run_at_once_without_a_pause():
    assert most_at_once(Scheduling(lambda *_: (200, {}, 1), delay=0, per_host=3).run({"a.test": 9}).log) == 3


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("delay", "allowed"), [(0.1, 0.7), (0, 0.2), (0.1, 2), (1, 5)])
def test_a_host_that_throttles_refuses_few_requests_and_no_page_is_lost(status, delay, allowed):
    def answer(run, url):
        served = [entry[1] for entry in run.log if entry[3] == 200]
        return status if served and run.now - served[-1] < allowed else 200, {}, 0.01

    run = Scheduling(answer, delay=delay).run({"a.test": 40})
    assert {reply.status for reply in run.replies} == {200}
    assert len(run.log) <= 40 * 5 / 4
    assert run.now < 40 * max(allowed, 0.25) * 2


def test_a_raised_pause_sinks_back_and_is_little_raised_by_pages_that_always_fail():
    run = Scheduling(lambda _, url: (503 if url[-2:] in ("/1", "/2", "/3") else 200, {}, 0.01), delay=0.1)
    gaps = run.run({"a.test": 50}).gaps()
    after = 17  # each of the three gets three tries and two probes
    assert 0.1 < gaps[after] < 2.2
    assert gaps[after:] == pytest.approx(sorted(gaps[after:], reverse=True))
    assert gaps[-1] == pytest.approx(0.1)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_retry_after_holds_the_whole_host(status):
    run = Scheduling(lambda run, _: (200, {}, 0.1) if run.log else (status, {"retry-after": "30"}, 0.1))
    assert run.run({"a.test": 2}).gaps() == pytest.approx([30, 1])
    assert [reply.status for reply in run.replies] == [200, 200]


def test_what_an_earlier_run_knew_or_may_have_done_is_waited_for():
    run = Scheduling(lambda *_: (200, {}, 0.1), unseen_since=-0.25)
    run.politeness.states.update({"held.test": HostState(opens_at=20), "raised.test": HostState(raised_pause=4)})
    starts = {entry[0]: entry[1] for entry in run.run(dict.fromkeys(["held.test", "raised.test", "new.test"], 1)).log}
    assert starts == pytest.approx({"held.test": 20, "raised.test": 3.75, "new.test": 0.75})


def test_requests_that_are_refused_together_raise_the_pause_once():
    run = Scheduling(lambda run, _: (503 if run.now < 0.05 else 200, {}, 0.1), delay=0, per_host=8).run({"a.test": 16})
    assert run.now < 10
