"""Which lake a notebook opens, and what it says of it."""

import pytest

import linklake
from linklake import charts
from support.lakes import Crawled


@pytest.fixture(scope="module")
def project(module_web, tmp_path_factory, prefect):
    """A folder as after the README's commands. Its first crawl is complete, and its second is cut short."""
    (notebooks := tmp_path_factory.mktemp("project") / "notebooks").mkdir()
    lake, site = Crawled(notebooks.parent / "data/lake"), module_web.site().tree(3)
    lake.crawl(site).crawl(site, max_depth=0)
    return notebooks.parent


@pytest.mark.parametrize("named", [None, "data/lake", "../data/lake", "~/data/lake"])
def test_a_notebook_finds_the_users_lake_from_its_own_folder(project, monkeypatch, named):
    monkeypatch.chdir(project / "notebooks")
    monkeypatch.setenv("HOME", str(project))
    monkeypatch.setenv("LINKLAKE_LAKE", named or "")
    lake, shown, completeness = repr(charts.heading(charts.your_lake_or_demo("demo"))).splitlines()
    assert (lake, shown.startswith("Shown: crawl 2, begun")) == ("Lake: ../data/lake.", True)
    assert completeness.startswith("It is not complete, and the figures cover only its 1 page on 1 host.")
    assert "cut short by the depth limit" in completeness


def test_a_lake_that_is_named_but_missing_is_an_error(project, monkeypatch):
    monkeypatch.chdir(project / "notebooks")
    monkeypatch.setenv("LINKLAKE_LAKE", "data/other")
    with pytest.raises(linklake.UsageError, match="data/other"):
        charts.your_lake_or_demo("demo")


def test_an_earlier_crawl_is_named_and_so_is_the_newer_one(project):
    _, shown, completeness, newer = repr(charts.heading(linklake.connect(project / "data/lake", crawl=1))).splitlines()
    assert (shown.startswith("Shown: crawl 1,"), newer.startswith("Not shown: Crawl 2")) == (True, True)
    assert completeness == "It is complete, with 3 pages on 1 host."
