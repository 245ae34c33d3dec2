"""Scripts, deployments, queries and notebooks that were written for a release work with every later one."""

import pytest

from support.formats import FIXTURES
from support.interface import interface

RELEASES = ["0.1.0", "0.2.0", "0.3.0"]
REMOVED = ["linklake.report.charts."]  # each has its upgrade step in CHANGELOG.md


@pytest.fixture(scope="module")
def today():
    return set(interface())


@pytest.fixture(params=RELEASES)
def released(request):
    facts = (FIXTURES / f"interface-{request.param}.txt").read_text().splitlines()
    return {fact for fact in facts if not any(name in fact for name in REMOVED)}


def required(facts):
    return {fact for fact in facts if fact.endswith(" is required")}


def test_nothing_of_a_release_vanishes(released, today):
    assert sorted(released - required(released) - today) == []


def test_nothing_of_a_release_requires_more(released, today):
    """The first two words of a fact name its command, flow, function or class."""
    known = {tuple(fact.split()[:2]) for fact in released}
    assert sorted(fact for fact in required(today) - released if tuple(fact.split()[:2]) in known) == []
