"""A reader sees an older lake as its first writer stores it, wherever that writer is killed."""

import itertools
import json
import shutil
from collections import Counter

import duckdb
import pyarrow.parquet as pq
import pytest

import linklake
from linklake import UsageError
from linklake.lake.bucket.storage import Bucket
from linklake.lake.folder import Folder
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.schema import FORMAT, LIVE_TABLES
from linklake.lake.verifying import verify
from linklake.urls.normalize import upper_escapes
from support.escapes import SEED, SETTINGS, site_with_escapes
from support.formats import FIXTURES, age_robots
from support.lakes import Crawled

VIEWS = ["crawls", "all_pages", "all_links", "all_urls", "bodies", "sites", "feeds", "page_ranks"]
ESCAPES = FIXTURES / "paused-escapes"


def copy_of(path, folder):
    return shutil.copytree(path, folder / "lake")


def migrate(path):
    with writing(Lake(path)):
        pass


def rows_of(path):
    with (lake := Crawled(path)).unchanging():
        return {view: Counter(map(repr, lake.sql(f"from {view}"))) for view in VIEWS}


def files_of(path, pattern="**/*"):
    return {file.relative_to(path): file.read_bytes() for file in path.glob(pattern) if file.is_file()}


def is_migrated(path):
    lake = Lake(path)
    return json.loads(lake.storage.get(lake.marker)) == {"format": FORMAT}


@pytest.fixture(scope="module")
def expected():
    return rows_of(ESCAPES)


@pytest.mark.parametrize("name", ["format-1", "format-2", "paused-monitor", "paused-escapes"])
def test_a_reader_changes_nothing_and_sees_what_the_writer_stores(name, tmp_path):
    before = files_of(path := copy_of(FIXTURES / name, tmp_path))
    seen = rows_of(path)
    assert files_of(path) == before

    migrate(path)
    assert is_migrated(path) and not verify(Lake(path))[1]
    assert rows_of(path) == seen
    assert files_of(path, "tables/bodies/*").items() <= before.items()
    for file in path.glob("live/*/*.parquet"):
        assert file.parent.name == "bodies" or pq.read_schema(file).names == LIVE_TABLES[file.parent.name].names

    stored = files_of(path, "*/*/*.parquet")
    migrate(path)
    assert files_of(path, "*/*/*.parquet") == stored


def test_only_files_with_rows_that_change_are_rewritten(tmp_path):
    before = files_of(path := copy_of(FIXTURES / "format-2", tmp_path), "tables/*/*")
    migrate(path)
    assert files_of(path, "tables/*/*") == before


def test_every_row_is_kept_and_no_two_get_one_url():
    lake = Crawled(ESCAPES)
    for table, key in {"pages": "url", "urls": "url", "links": "(source_url, position)"}.items():
        counts = f"select crawl_id, count(distinct {key}) from {{}} group by 1 order by 1"
        stored = duckdb.sql(counts.format(f"read_parquet('{ESCAPES}/*/{table}/*.parquet', union_by_name = true)"))
        assert lake.sql(f"select crawl_id, count(*) from all_{table} group by 1 order by 1") == stored.fetchall()
        assert lake.sql(counts.format(f"all_{table}")) == stored.fetchall()
    for url, via in lake.sql("select url, via from all_urls"):
        assert (url != upper_escapes(url)) == (via == "duplicate")
    statuses = dict(lake.sql("select url[20:], status from all_pages where crawl_id = 1"))
    assert [statuses[path] for path in ("/%D0%B0", "/%D0%B1", "/near%C3%A9")] == [200, 200, 200]


@pytest.mark.slow
def test_a_lake_with_lower_case_escapes_resumes_revalidates_and_shows_no_change(web, lake):
    shutil.copytree(ESCAPES, lake.path)
    age_robots(lake, 0)
    site = site_with_escapes(web)
    stored = {upper_escapes(url[len(site.origin) :]) for url in lake.column("select url from pages where status = 200")}
    assert lake.crawl(SEED, proxy=web.proxy, **SETTINGS).summary.crawl_id == 2
    assert site.pages_requested and not stored & set(map(upper_escapes, site.pages_requested))
    assert lake.sql("from changes") == []

    lake.crawl(SEED, proxy=web.proxy, **SETTINGS)
    assert lake.sql("from changes") == lake.sql("from changes_between(1, 3)") == []
    assert lake.column("select url from pages where not_modified") == [site / "caf%C3%A9"]
    assert all(url == upper_escapes(url) for url in lake.column("select url from urls"))


@pytest.mark.slow
def test_a_kill_before_any_step_costs_nothing(tmp_path, monkeypatch, expected):
    path, killed = copy_of(ESCAPES, tmp_path), {}

    def copying(method):
        def call(*arguments):
            if (state := frozenset(files_of(path, "**/[!.]*").items())) not in killed:
                killed[state] = shutil.copytree(path, tmp_path / str(len(killed)))
            return method(*arguments)

        return call

    with monkeypatch.context() as patch:
        for name in ("put", "delete"):
            patch.setattr(Folder, name, copying(getattr(Folder, name)))
        migrate(path)
    assert len(killed) > 15
    for copy in killed.values():
        assert rows_of(copy) == expected and not verify(Lake(copy))[1]
        migrate(copy)
        assert rows_of(copy) == expected and is_migrated(copy)


@pytest.mark.slow
def test_in_a_bucket_each_failed_writer_leaves_the_rest_to_the_next(store, monkeypatch, expected):
    put = Bucket.put

    def failing(*arguments):
        if next(calls) >= 5:
            raise OSError("full")
        put(*arguments)

    store.upload(ESCAPES)
    bodies = store.etags()["tables/bodies/000001_0.parquet"]
    monkeypatch.setattr(Bucket, "put", failing)
    failures = 0
    while not is_migrated(store.url):
        calls = itertools.count()
        try:
            migrate(store.url)
        except OSError:
            failures += 1
        assert rows_of(store.url) == expected and failures < 20
    assert failures > 2 and not verify(Lake(store.url))[1]
    assert store.etags()["tables/bodies/000001_0.parquet"] == bodies
    assert not [name for name in store.etags() if "_duplicates" in name]


def test_a_connection_may_outlast_the_migration(tmp_path):
    query = "select url, via, state, status from all_urls left join all_pages using (crawl_id, url) order by all"
    with linklake.connect(path := copy_of(ESCAPES, tmp_path)) as connection:
        before = connection.sql(query).fetchall()
        migrate(path)
        assert connection.sql(query).fetchall() == before


def test_a_damaged_file_is_migrated_once_it_is_put_back(tmp_path, expected):
    path, name = copy_of(ESCAPES, tmp_path), "tables/pages/000001_0.parquet"
    (path / name).write_bytes(b"torn")
    migrate(path)
    assert not is_migrated(path) and Crawled(path).column("select crawl_id from crawls") == [2]
    shutil.copy(ESCAPES / name, path / name)
    migrate(path)
    assert is_migrated(path) and rows_of(path) == expected


def test_a_snapshot_that_a_kill_left_beside_its_successor_is_dropped(tmp_path, expected):
    sites = next((path := copy_of(ESCAPES, tmp_path)).glob("tables/sites/*"))
    pq.write_table(pq.read_table(sites).slice(0, 0), sites.with_name("000000_0.parquet"))
    migrate(path)
    assert list(sites.parent.iterdir()) == [sites] and rows_of(path) == expected


@pytest.mark.parametrize("number", [1, 2])
def test_the_advice_for_a_damaged_marker_names_the_old_format(number, tmp_path):
    (copy_of(FIXTURES / f"format-{number}", tmp_path) / "lake.json").write_text("")
    with pytest.raises(UsageError, match=f'"format": {number}'):
        Lake(tmp_path / "lake").check()
