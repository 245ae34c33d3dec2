"""The main job, from seeds to tables."""

import shutil
from datetime import UTC, datetime, timedelta

import duckdb
import pandas
import pyarrow.parquet
import pytest

import linklake
from support.lakes import Crawled
from support.web import Reply, page, plain, redirect


@pytest.fixture(scope="module")
def site(module_web):
    return module_web.site({
        "/": page("/a", "/b#part", "/gone", "/old", "/file.pdf", "/twin", "http://elsewhere.example/", "mailto:x@y"),
        "/a": page("/deep", "/b", title="Page A", head='<meta name="description" content=" About  A ">'),
        "/b": Reply('<h1>Bee</h1><b class="price">3 €</b><b class="price">4 €</b><a href="/paid" rel=nofollow>x</a>'),
        "/old": redirect("/new", 301),
        "/new": page("/deep"),
        "/twin": page("/deep"),
        "/deep": page("/deeper"),
        "/file.pdf": plain("%PDF", media_type="application/pdf"),
    })  # fmt: skip


@pytest.fixture(scope="module")
def crawled(module_lake, site):
    return module_lake.crawl(site, max_depth=2, select={"price": ".price"})


def test_every_url_has_a_fate(crawled, site):
    fetched = ["/", "/a", "/b", "/gone", "/old", "/new", "/file.pdf", "/twin", "/deep"]
    assert crawled.states(site) == dict.fromkeys(fetched, "fetched") | {"/deeper": "max_depth", "/paid": "nofollow"}
    assert crawled.by_url("urls")["http://elsewhere.example/"]["reason"] == "scope"
    assert sorted(site.requested) == sorted(["/robots.txt", *fetched])


def test_a_redirect_is_a_row_and_a_link_and_costs_no_depth(crawled, site):
    pages = crawled.by_url("pages")
    assert (pages[site / "old"]["status"], pages[site / "old"]["redirect_url"]) == (301, site / "new")
    assert (pages[site / "new"]["depth"], pages[site / "new"]["parent_url"]) == (1, site / "old")
    assert crawled.sql("select source_url, target_url from links where kind = 'redirect'") == [
        (site / "old", site / "new")
    ]


def test_the_parent_is_the_first_page_in_queue_order(crawled, site):
    assert crawled.by_url("pages")[site / "deep"]["parent_url"] == site / "a"


def test_page_columns(crawled, site):
    pages = crawled.by_url("pages")
    a, b, pdf = pages[site / "a"], pages[site / "b"], pages[site / "file.pdf"]
    assert (a["title"], a["description"], a["content_type"], a["attempts"]) == ("Page A", "About A", "text/html", 1)
    assert a["size"] == len(site.routes["/a"].body)
    assert a["headers"]["content-type"] == "text/html; charset=utf-8"
    assert timedelta(0) < datetime.now(UTC) - a["fetched_at"] < timedelta(minutes=10)
    assert (b["title"], b["h1"], b["fields"]) == (None, "Bee", {"price": ["3 €", "4 €"]})
    assert (pdf["status"], pdf["size"], pdf["content_hash"]) == (200, 4, None)


def test_a_body_is_stored_once_as_served(crawled, site):
    bodies = crawled.column("select body from bodies")
    assert bodies.count(site.routes["/twin"].body.encode()) == 1
    assert len(bodies) == 5


def test_links_keep_document_order_and_fragments(crawled, site):
    found = crawled.sql(
        f"select target_url, fragment, internal from links where source_url = '{site.url}' order by position"
    )
    assert found[:2] == [(site / "a", None, True), (site / "b", "part", True)]
    assert found[-1] == ("http://elsewhere.example/", None, False)


def test_the_summary_says_that_the_depth_limit_cut_the_crawl_short(crawled):
    assert (crawled.summary.state, crawled.summary.stop_reason, crawled.summary.pages) == ("finished", "max_depth", 9)
    assert "cut short by the depth limit" in str(crawled.summary)


def test_a_finished_crawl_is_a_few_plain_files(crawled):
    assert not (crawled.path / "live").exists()
    for table in ("crawls", "pages", "bodies", "links", "urls"):
        (file,) = (crawled.path / "tables" / table).iterdir()
        (expected,) = crawled.column(f"select count(*) from {table}")
        assert len(duckdb.sql(f"from '{file.parent}/*.parquet'").fetchall()) == expected
        assert len(pandas.read_parquet(file.parent)) == expected
        assert all(field.metadata[b"description"] for field in pyarrow.parquet.read_schema(file))


@pytest.mark.parametrize("name", ["plain", "it's [1] *?", "depth=5", "live", "näme"])
def test_a_lake_can_be_moved_anywhere(crawled, tmp_path, name):
    moved = Crawled(shutil.copytree(crawled.path, tmp_path / name / "lake"))
    assert moved.snapshot() == crawled.snapshot()


def test_a_second_crawl_is_the_latest_and_shares_bodies(web, lake):
    site = web.site().tree(4)
    lake.crawl(site)
    connection = linklake.connect(lake.path)
    site["/"] = page("/1")
    lake.crawl(site)
    assert connection.sql("select count(*), min(crawl_id) from pages").fetchall() == [(2, 2)]
    assert lake.column("select count(*) from all_pages") == [6]
    assert duckdb.sql(f"select count(*) from '{lake.path}/tables/bodies/*.parquet'").fetchall() == [(5,)]


def test_a_crawl_that_fetches_nothing_fails_and_is_never_the_latest(web, lake):
    site = web.site().tree(2)
    lake.crawl(site)
    with pytest.raises(linklake.CrawlError, match=r"No page could be fetched.*/typo: status 404"):
        lake.crawl(site / "typo")
    assert lake.column("select state from crawls") == ["finished", "failed"]
    assert lake.column("select distinct crawl_id from pages") == [1]


@pytest.mark.slow
def test_a_large_part_of_bodies_is_published_as_it_is_unless_it_repeats_one(web, lake, monkeypatch):
    monkeypatch.setattr("linklake.lake.publishing.OWN_FILE_BYTES", 1)
    site = web.site({"/": page("/a"), "/a": page("/b", "/twin"), "/b": page(), "/twin": page("/b", "/twin")})
    for _ in range(2):
        lake.crawl(site)
        files = list(lake.path.glob("tables/bodies/*"))
        assert sum(pyarrow.parquet.read_metadata(file).num_rows for file in files) == 3
        assert lake.column("select count(body) from pages join bodies using (content_hash)") == [4]
    copied = [pyarrow.parquet.read_metadata(file) for file in files if "_w" in file.name]
    assert len(copied) >= 2 and {file.row_group(0).column(1).compression for file in copied} == {"ZSTD"}


@pytest.mark.slow
def test_a_large_table_is_merged_by_all_workers_into_the_same_rows(web, lake, monkeypatch):
    site = web.site().tree(6, fanout=1)
    whole = Crawled(lake.path / "whole").crawl(site)
    monkeypatch.setattr("linklake.lake.publishing.SHARED_BYTES", 1)
    split = Crawled(lake.path / "split").crawl(site, workers=2)
    assert [len(list(each.path.glob("tables/bodies/*"))) for each in (whole, split)] == [1, 2]
    assert split.snapshot() == whole.snapshot()
