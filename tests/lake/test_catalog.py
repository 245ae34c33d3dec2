"""Publishing moves files under a reader, at any step of a query."""

import shutil

import pytest

from linklake.analysis.connection import open_catalog
from linklake.lake.catalog import Catalog, scan
from linklake.lake.layout import Lake
from support.formats import FIXTURES


@pytest.mark.parametrize(
    ("unlucky", "binds_at_once"),
    [("_pages", False), ("_live_pages", False), ("_pages", True), ("all_pages", True), ("_latest", True)],
)
def test_a_view_that_meets_a_vanished_file_is_made_again(tmp_path, monkeypatch, unlucky, binds_at_once):
    monkeypatch.setattr(Catalog, "_defers", lambda self, name: not binds_at_once)
    lake = Lake(shutil.copytree(FIXTURES / "format-1", tmp_path / "lake"))
    (lake.tables / "full_crawls/000001_0.parquet").unlink()  # or some views would be made on opening
    expected = open_catalog(lake).rows("select url from pages order by url")
    define, once = Catalog._definition, {unlucky: f"from {scan([lake.live / 'pages/gone.parquet'])}"}
    monkeypatch.setattr(
        Catalog, "_definition", lambda self, name, *rest: once.pop(name, None) or define(self, name, *rest)
    )
    catalog = open_catalog(lake)
    assert catalog.retrying(lambda: catalog.rows("select url from pages order by url")) == expected
    assert expected and not once
