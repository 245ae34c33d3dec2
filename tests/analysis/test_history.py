"""The histories, earlier crawls and views.sql, on a site that changes over five nights."""

import json
import os
import shutil
import subprocess
import sys
import uuid

import numpy as np
import pytest

import linklake
from linklake.analysis.pruning import prune
from linklake.lake import snapshots
from linklake.lake.layout import Lake
from linklake.lake.schema import PAGE_RANKS
from support.formats import copy_fixture
from support.lakes import Crawled
from support.processes import cli
from support.web import Reply, page, plain

NIGHTS = {  # /price's text and link, on each night
    1: ("10", "/a"),
    2: ("10", "/a"),
    3: None,
    4: ("12", "/gone"),
    5: ("12", "/a"),
}
VERSIONS = "select first_crawl, last_crawl, status, main_text from page_history where url like '%/price' order by 1"
LINKS = """
    select parse_filename(target_url), first_crawl, last_crawl, is_current
    from link_history where source_url like '%/price' order by 2, 1
"""
HISTORIES = ("from page_history order by url, first_crawl", "from link_history order by all")


def price_page(price, link):
    html = '<p>Costs {}<p><a href="{}">More</a><footer>12:00:{} <a href="//x.test/t?nonce={}"></a></footer>'
    return lambda hit: Reply(html.format(price, link, uuid.uuid4().int % 50 + 10, uuid.uuid4()))


@pytest.fixture(scope="module")
def site(module_web, module_lake):
    site = module_web.site({"/": page("/price", "/a"), "/a": page(), "/gone": plain("", 404)})
    module_lake.then = {}
    for number, night in NIGHTS.items():
        site["/price"] = price_page(*night) if night else plain("", 500)
        module_lake.crawl(site, retries=0)
        if number == 4:
            module_lake.then = {view: module_lake.sql(f"from {view} order by all") for view in SHOWN}
    return site


SHOWN = ("pages", "links", "urls", "broken_links", "changes", "audit", "page_ranks", "host_ranks")


@pytest.fixture
def lake(site, module_lake, tmp_path):
    return Crawled(shutil.copytree(module_lake.path, tmp_path / "moved [1]"))


def test_a_version_lasts_through_noise_and_an_unclear_answer(lake):
    assert lake.sql(VERSIONS) == [
        (1, 2, 200, "Costs 10\nMore"),
        (4, 4, 200, "Costs 12\nMore"),
        (5, 5, 200, "Costs 12\nMore"),
    ]
    assert lake.sql(
        "select first_crawl, last_crawl, first_seen < last_seen from page_history where url like '%/a'"
    ) == [(1, 5, True)]
    links = [(target.partition("?")[0], *rest) for target, *rest in lake.sql(LINKS)]
    assert links == [("a", 1, 2, False), ("t", 1, 5, True), ("gone", 4, 4, False), ("a", 5, 5, True)]


def test_the_histories_outlast_prune_until_they_are_dropped_too(site, lake):
    before = list(map(lake.sql, HISTORIES))
    for _ in range(2):
        prune(Lake(lake.path), 1)
        assert (lake.column("select crawl_id from crawls"), list(map(lake.sql, HISTORIES))) == ([5], before)
    shown = cli("history", site / "price", "--lake", lake.path).stdout
    assert "crawls 1 to 2" in shown and "Costs [-10-]" in shown and "{+" + site / "gone" + "+}" in shown
    assert "linklake why" in cli("history", site / "never", "--lake", lake.path, status=2).stderr

    assert "Dropped 0 versions" in cli("prune", "--keep", 1, "--keep-history", "1d", "--lake", lake.path).stdout
    assert "Dropped 3 versions" in cli("prune", "--keep", 1, "--keep-history", 0, "--lake", lake.path).stdout
    assert lake.sql(VERSIONS) == [(5, 5, 200, "Costs 12\nMore")]
    left = lake.sql("select (select list(h)::varchar from history_entries as h), (select count(*) from pruned_texts)")
    assert "Costs 10" not in left[0][0] and "/gone" not in left[0][0] and left[0][1] == 0
    assert lake.crawl(site).sql(VERSIONS) == [(5, 6, 200, "Costs 12\nMore")]


def test_a_reader_gets_the_histories_of_a_lake_that_has_none(lake):
    before = list(map(lake.sql, HISTORIES))
    shutil.rmtree(lake.path / "tables/history_entries")
    (lake.path / "checksums.json").unlink()
    with linklake.connect(lake.path) as connection:
        assert [connection.sql(query).fetchall() for query in HISTORIES] == before
    assert not (lake.path / "tables/history_entries").exists()
    prune(Lake(lake.path), 1)
    assert list(map(lake.sql, HISTORIES)) == before


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_lake_of_an_earlier_release_gets_them_from_its_crawls(name, tmp_path):
    copy_fixture(name, lake := Crawled(tmp_path / "lake"))
    read = list(map(lake.sql, HISTORIES))
    assert lake.sql("select min(first_crawl), max(last_crawl), count(main_text) > 8 from page_history") == [
        (1, 2, True)
    ]
    prune(Lake(lake.path), 1)
    assert list(map(lake.sql, HISTORIES)) == read


def test_an_earlier_crawl_shows_as_it_did_when_it_was_the_latest(site, lake, module_lake, tmp_path):
    with linklake.connect(lake.path, crawl=4) as connection:
        assert {view: connection.sql(f"from {view} order by all").fetchall() for view in SHOWN} == module_lake.then
    flags = "--crawl", 4, "--lake", lake.path
    assert json.loads(cli("sql", "select count(*) as n from broken_links", "--format", "json", *flags).stdout) == [
        {"n": 1}
    ]
    assert "/gone" in cli("audit", "--fail-on", "error", *flags, status=1).stdout
    assert "404" in cli("why", site / "gone", *flags).stdout
    for command in (["report"], ["export", "--format", "csv", "--table", "broken_links"]):
        cli(*command, "--out", tmp_path / "out", *flags)
        assert "/gone" in (tmp_path / "out").read_text()


def test_a_chosen_crawl_keeps_its_ranks_when_another_is_made(site, lake):
    ranks = lake.sql(query := "select url from page_ranks order by all")
    with linklake.connect(lake.path, crawl=np.int32(5)) as connection:  # as a data frame gives it
        snapshots.replace(Lake(lake.path), PAGE_RANKS, [])
        assert ranks and connection.sql(query).fetchall() == ranks


def test_a_crawl_that_is_not_there_is_an_error(lake):
    prune(Lake(lake.path), 1)
    assert "Crawl 4 has been pruned" in cli("sql", "from pages", "--crawl", 4, "--lake", lake.path, status=2).stderr
    for number in (0, 6, "5; select 1"):
        with pytest.raises(linklake.UsageError, match="There is no crawl"):
            linklake.connect(lake.path, crawl=number)


def in_plain_duckdb(folder, database, *queries):
    """In a process without linklake. CI names a Python that has DuckDB 1.4."""
    script = """if True:
        import duckdb, json, sys
        connection = duckdb.connect(sys.argv[1], config={"autoinstall_known_extensions": False})
        queries = [open(query).read() if query.endswith(".sql") else query for query in sys.argv[2:]]
        print(json.dumps([connection.execute(query).fetchall() for query in queries]))
    """
    command = [os.environ.get("OLD_DUCKDB_PYTHON", sys.executable), "-c", script, database, *queries]
    return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def test_plain_duckdb_has_the_views_of_a_moved_lake_and_opens_its_export(lake, tmp_path):
    views = (
        "pages",
        "broken_links",
        "domain_links",
        "hosts",
        "site_results",
        "page_history",
        "link_history",
        "all_pages",
    )
    queries = [f"select count(*), count(columns(*)) from {view}" for view in views]
    expected = [[list(row) for row in lake.sql(query)] for query in queries]
    cli("export", "--format", "duckdb", "--out", tmp_path / "lake.duckdb", "--lake", lake.path)
    assert in_plain_duckdb(tmp_path, "lake.duckdb", *queries) == expected
    # What a killed run has left of a crawl that it did not publish.
    stray = f"copy (select * replace (6 as crawl_id) from pages) to '{lake.path}/tables/pages/000006_0.parquet'"
    assert in_plain_duckdb(lake.path, ":memory:", "views.sql", stray, "views.sql", *queries)[3:] == expected
