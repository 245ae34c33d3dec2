"""A lake that a release wrote opens, whole, in every later one."""

import json
import shutil

import pytest

from linklake.lake.layout import FORMAT
from support.formats import FIXTURES, fingerprint, site_of_the_fixtures
from support.lakes import Crawled


@pytest.fixture(params=range(1, FORMAT + 1))
def fixture(request, lake):
    shutil.copytree(path := FIXTURES / f"format-{request.param}", lake.path)
    return json.loads(path.with_suffix(".json").read_text())


def test_every_table_and_view_has_its_columns_and_rows(fixture, lake):
    for name, columns in fixture["columns"].items():
        assert set(columns) <= set(lake.column(f"describe {name}"))
    assert {name: fingerprint(lake, name, fixture["columns"][name]) for name in fixture["rows"]} == fixture["rows"]
    assert all(rows for rows, _ in fixture["rows"].values())


def test_the_unfinished_crawl_goes_on(fixture, lake, web, tmp_path):
    site = site_of_the_fixtures(web)
    stored = {url.removeprefix(site.origin) for url in lake.column("select url from pages")}
    lake.crawl(site, proxy=web.proxy)
    assert lake.sql("select crawl_id, state from crawls order by 1") == [(n, "finished") for n in (1, 2, 3)]
    assert stored and site.pages_requested and not stored & set(site.pages_requested)
    assert lake.snapshot()[:3] == Crawled(tmp_path / "fresh").crawl(site, proxy=web.proxy).snapshot()[:3]
