"""Hosts that stop answering, and a network that does, on a fake clock."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.urls.normalize import host_of
from support.scheduling import Scheduling

HOSTS = dict.fromkeys(["a.test", "b.test", "c.test"], 30)


def down(when, latency=0.001, status=None):
    """`when` says of a host and a time whether it gets no answer."""
    return lambda run, url: (status, {}, latency) if when(host_of(url), run.now) else (200, {}, 0.05)


def good(run):
    return sum(reply.status == 200 for reply in run.replies)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    st.floats(2, 20),
    st.floats(0.1, 280),
    st.sampled_from([(0.001, None), (30, None), (0.01, 502), (0.01, 503)]),
    st.sampled_from([["a.test"], list(HOSTS)]),
    st.integers(1, 3),
)
def test_an_outage_shorter_than_the_patience_costs_no_page(start, length, failure, hosts, retries):
    run = Scheduling(down(lambda host, now: host in hosts and 0 < now - start < length, *failure), retries=retries)
    assert good(run.run(HOSTS)) == 90
    assert min(run.gaps()) >= 1 - 1e-6


@pytest.mark.parametrize("seed", range(20))
def test_hosts_that_are_first_asked_while_the_network_is_down_are_not_blamed(seed):
    chance = random.Random(seed)
    run = Scheduling(down(lambda _, now: 5 < now < 60))
    run.starts = {f"new{n}.test": chance.uniform(5, 60) for n in range(5)}
    assert good(run.run(HOSTS | dict.fromkeys(run.starts, 1))) == 95


@pytest.mark.parametrize("start", [5.2, 6.9, 8.0, 30.0])
@pytest.mark.parametrize("length", [2, 3, 7, 50])
def test_the_only_host_to_fail_in_an_outage_is_not_blamed_though_it_is_new(start, length):
    run = Scheduling(down(lambda _, now: 0 <= now - start < length))
    run.starts = {"new.test": start}
    assert good(run.run({"a.test": 2, "new.test": 3})) == 5


@pytest.mark.parametrize("status", [None, 502, 503])
def test_a_crawl_of_one_host_pauses_in_an_outage_and_does_not_give_it_up(status):
    run = Scheduling(down(lambda _, now: now > 5, status=status), patience=100).run({"a.test": 30})
    assert (run.outages.network_is_down, good(run), len(run.replies)) == (True, 5, 5)
    assert not run.politeness.host_refusal("http://a.test/")


def test_an_answer_just_after_a_new_hosts_first_failure_does_not_put_the_blame_on_it():
    run = Scheduling(down(lambda host, now: (5 if host == "new.test" else 5.5) <= now < 60))
    run.starts = {"new.test": 5, "a.test": 5.1}
    assert good(run.run({"a.test": 1, "new.test": 3})) == 4


def test_a_proxys_503_is_held_against_no_host():
    run = Scheduling(down(lambda _, now: now > 5, status=503), patience=100)
    run.politeness.is_direct = lambda host: False
    assert (run.run(HOSTS).outages.network_is_down, good(run), len(run.replies)) == (True, 15, 15)
    assert not any(run.politeness.host_refusal(f"http://{host}/") for host in HOSTS)


def test_a_host_that_stays_down_is_probed_ever_less_often_and_then_given_up():
    run = Scheduling(down(lambda host, now: host == "a.test" and now > 5), patience=100).run(HOSTS)
    asked = [entry[1] for entry in run.log if entry[0] == "a.test" and entry[1] > 5]
    assert (len(asked), round(asked[-1] - asked[0])) == (13, 100)
    assert (good(run), len(run.replies), run.outages.network_is_down) == (65, 65, False)
    assert "no answer for 100 s" in run.politeness.host_refusal("http://a.test/")[1]


def test_a_network_that_stays_down_is_held_against_no_host():
    run = Scheduling(down(lambda _, now: now > 5), patience=100).run(HOSTS)
    assert (run.outages.network_is_down, good(run), len(run.replies)) == (True, 15, 15)
    assert 105 < run.now < 125
    assert not any(run.politeness.host_refusal(f"http://{host}/") for host in HOSTS)


def test_a_network_that_is_down_from_the_start_is_told_by_the_hosts_of_an_earlier_run():
    run = Scheduling(down(lambda _, now: now < 50), witnesses=["http://b.test"])
    assert good(run.run({"a.test": 3})) == 3


@pytest.mark.parametrize("dead", [["typo.test"], ["typo.test", "gone.test"]])
@pytest.mark.parametrize("others", [{}, {"a.test": 1}])
def test_a_host_that_never_answered_holds_up_nothing(dead, others):
    run = Scheduling(down(lambda host, _: host in dead)).run(dict.fromkeys(dead, 1) | others)
    assert (len(run.replies), good(run)) == (len(dead) + len(others), len(others))
    assert run.now < 10


def test_one_url_that_fails_is_no_outage():
    run = Scheduling(lambda _, url: (None if url.endswith("/1") else 200, {}, 0.1)).run({"a.test": 3})
    assert [(reply.status, reply.attempts) for reply in run.replies] == [(200, 1), (None, 3), (200, 1)]
