"""A lake that a release wrote opens, whole, in every later one, and its unfinished crawl resumes."""

import pytest

from linklake import __version__
from linklake.crawling.spec import CrawlSpec
from linklake.lake.schema import FORMAT
from support.formats import copy_fixture, fingerprint, site_of_the_fixtures
from support.lakes import Crawled
from support.paused import SCENARIOS
from support.processes import cli
from support.web import page, plain

FORMATS = [f"format-{number}" for number in range(1, FORMAT + 1)]
# The fixtures' rows have these columns of links as null, and their languages are another detector's.
UNCHANGED = {
    "pages": "* exclude (parse_key, lang, headings, menu_text, opt_outs, images_without_alt, meta_csp, "
    "links_without_text, json_ld_errors, app_links, scripts)",
    "links": "* exclude (tag, hreflang, alt)",
}


@pytest.mark.parametrize("name", [*FORMATS, *(scenario.name for scenario in SCENARIOS)])
def test_every_table_and_view_has_its_columns_and_rows(name, tmp_path):
    contents = copy_fixture(name, lake := Crawled(tmp_path / "lake"))
    rows = contents["rows"]
    with lake.unchanging():
        for table, columns in contents["columns"].items():
            assert set(columns) <= set(lake.column(f"describe {table}"))
        assert {table: fingerprint(lake, table, contents["columns"][table]) for table in rows} == rows
    # Only an earlier crawl had an extractor, so its rows are in all_records. None was pruned, and no message waits.
    empty = {"records", "pruned_hosts", "pruned_texts", "outbox"}
    filled = rows.keys() - empty if name in FORMATS else ["crawls", "pages", "links", "urls", "bodies"]
    assert all(rows[table][0] for table in filled)


def asked_for_cookies(lake):
    """An earlier release did not note that a site's first page sets none."""
    return set(lake.column("select url from all_requests where purpose = 'cookies'"))


@pytest.mark.parametrize("name", FORMATS)
def test_a_killed_crawl_resumes(name, lake, web, tmp_path):
    copy_fixture(name, lake)
    site = site_of_the_fixtures(web)
    stored = {url.removeprefix(site.origin) for url in lake.column("select url from pages")}
    lake.crawl(site, proxy=web.proxy)
    assert lake.sql("select crawl_id, state from crawls order by 1") == [(n, "finished") for n in (1, 2, 3)]
    stored -= {url.removeprefix(site.origin) for url in asked_for_cookies(lake)}
    assert stored and site.pages_requested and not stored & set(site.pages_requested)
    assert (
        lake.snapshot(**UNCHANGED)[:3]
        == Crawled(tmp_path / "fresh").crawl(site, proxy=web.proxy).snapshot(**UNCHANGED)[:3]
    )


def test_extract_fills_the_columns_that_a_crawl_of_the_release_lacks(lake, web, tmp_path):
    copy_fixture("format-1", lake)
    newer = [
        "select url, headings, opt_outs, links_without_text, json_ld_errors, fields['t'] from {}pages where {}",
        "select source_url, target_url, tag, hreflang, alt from {}links where {}",
    ]
    fresh = Crawled(tmp_path / "fresh").crawl(site_of_the_fixtures(web), proxy=web.proxy, select={"t": "title"})
    for crawl_id in (3, 2):  # one that was killed, and one that is published
        mine = f"crawl_id = {crawl_id}"
        kept = f"select * exclude (tag, hreflang, alt) from all_links where {mine} order by source_url, position"
        before = lake.sql(kept)
        cli("extract", "--crawl", crawl_id, "--select", "t=title", "--lake", lake.path)
        assert lake.sql(kept) == before
        for query in newer:
            filled, expected = lake.sql(query.format("all_", mine)), fresh.sql(query.format("", "true"))
            assert filled and [row for row in filled if row not in expected] == []
    assert lake.column("select count(*) > 0 from host_ranks") == [True]
    assert "view page_history" in (lake.path / "views.sql").read_text()


def test_extract_renews_the_main_text_of_an_earlier_version(lake):
    copy_fixture("format-2", lake)
    read = "select content_hash from contents semi join (from all_pages where crawl_id = 2) using (content_hash)"
    assert lake.sql(read)
    cli("extract", "--crawl", 2, "--content", "--lake", lake.path)
    assert lake.column(f"select distinct version from contents where content_hash in ({read})") == [__version__]
    stored = f"read_parquet('{lake.path}/tables/contents/*.parquet', union_by_name = true)"
    assert lake.sql(f"from {stored} select content_hash group by all having count(*) > 1") == []
    cli("verify", "--lake", lake.path)


def outcome(lake):
    """The tables, less what depends on the moment."""
    sites = "* exclude (first_seen, visited_at, next_full_crawl, next_feed_crawl, languages)"
    return [
        *lake.snapshot(**UNCHANGED),
        lake.sql("select crawl_id, kind, state, stop_reason, seeds from crawls order by all"),
        lake.sql("select crawl_id, site from full_crawls order by all"),
        lake.sql("select * exclude (fetched_at) from feeds order by all"),
        lake.sql("select * exclude (first_seen, last_seen) from site_links order by all"),
        lake.sql(f"select {sites} from sites order by all"),
        lake.sql("select url, round(pagerank, 6), inlinks, outlinks, click_depth from page_ranks order by all"),
    ]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_paused_crawl_resumes_to_the_tables_of_an_undisturbed_one(scenario, lake, web, tmp_path):
    scenario = scenario(web)
    scenario.prepare(undisturbed := Crawled(tmp_path / "undisturbed"))
    scenario.run(undisturbed)
    for site in scenario.sites:
        site.hits.clear()

    copy_fixture(scenario.name, lake)
    [paused] = lake.column("select crawl_id from crawls where state = 'paused' and stop_reason = 'max_time'")
    stored = set(lake.column(f"select url from all_pages where crawl_id = {paused}"))
    scenario.run(lake)

    requested = [site.origin + path for site in scenario.sites for path in site.pages_requested]
    assert stored and requested and stored & set(requested) <= asked_for_cookies(lake)
    assert outcome(lake) == outcome(undisturbed)


def test_what_an_earlier_version_did_not_follow_is_no_change(web, lake, monkeypatch):
    site = web.site({"/": page("/notes.md", "/news"), "/news": page(), "/old": page("/dead"), "/new": page()})
    site["/notes.md"] = plain("[Old](/old)", media_type="text/markdown")
    with monkeypatch.context() as earlier:
        earlier.setattr(CrawlSpec, "stored_settings", property(lambda spec: spec.settings.model_dump(mode="json")))
        lake.crawl(site)
    site["/news"] = page("/new")
    changes = lake.crawl(site, content=True).sql("select change, url from changes order by all")
    assert "/dead" in site.requested and changes == [("added", site / "new"), ("changed", site / "news")]
