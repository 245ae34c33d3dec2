"""Live files are merged as a crawl runs, also under readers."""

import threading

import pytest

import linklake
from linklake.analysis.connection import open_catalog
from linklake.lake import compaction, parquet, snapshots
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.schema import SITES, URL_LOG
from linklake.workers.pool import Pool, WorkerDied
from support.lakes import Crawled


def test_the_number_of_files_grows_with_the_logarithm_of_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "FIRST_TIER_BYTES", 10_000)
    most = 0
    with writing(Lake(tmp_path)) as lake:
        for number in range(300):
            rows = [{"crawl_id": 1, "url": f"http://a.test/{hash((number, n))}", "revision": number} for n in range(20)]
            parquet.write(path := lake.live_part("urls", 1), URL_LOG, [parquet.from_rows(URL_LOG, rows)], live=True)
            lake.manifest.update(add=[path])
            for plan in list(compaction.plan_compactions(lake, 1, {part.name for part in lake.live_parts("pages")})):
                compaction.write_compaction(lake, plan)
                compaction.commit_compaction(lake, plan)
            most = max(most, len(list(path.parent.iterdir())))
    assert most < 3 * compaction.FILES_PER_TIER
    assert Crawled(tmp_path).sql("select count(*), count(distinct url) from all_urls") == [(6000, 6000)]


def replace_files(lake, url):
    rows = [{"crawl_id": 1, "url": url, "revision": 1}]
    parquet.write(path := lake.live_part("urls", 1), URL_LOG, [parquet.from_rows(URL_LOG, rows)], live=True)
    lake.manifest.update(add=[path], remove=lake.live_parts("urls"))
    snapshots.replace(lake, SITES, [parquet.from_rows(SITES, [{"site": url}] * len(url))])
    return len(list(path.parent.iterdir()))


def test_a_reader_keeps_only_the_files_that_it_may_read(tmp_path):
    with writing(Lake(tmp_path)) as lake:
        assert [replace_files(lake, "a") for _ in range(2)] == [1, 1]
        catalog = open_catalog(Lake(tmp_path))
        catalog.provide("all_urls")
        assert [replace_files(lake, "b") for _ in range(3)] == [2, 2, 2]
        assert catalog.connection.sql("select url from all_urls").fetchall() == [("a",)]
        del catalog
        assert replace_files(lake, "c") == 1


@pytest.mark.parametrize("is_bucket", [False, True])
def test_a_query_outlasts_the_writers_that_replace_its_files(tmp_path, request, is_bucket):
    path = request.getfixturevalue("store").url if is_bucket else tmp_path
    with writing(Lake(path)) as lake:
        replace_files(lake, "first")

    def meanwhile(number):
        for _ in range(2):
            with writing(Lake(path)) as lake:
                for _ in range(3):
                    replace_files(lake, "a later one")
        return "then"

    with linklake.connect(path) as connection:
        connection.create_function("meanwhile", meanwhile, ["bigint"], "varchar", side_effects=True)
        connection.execute("set threads = 1")
        query = """
            select meanwhile(range) from range(1)
            union all select url from _live_urls union all select site from sites
        """
        assert connection.execute(query).fetchall() == [("then",), *[("first",)] * 6]
        assert connection.sql("select url from all_urls").fetchall() == [("a later one",)]


def test_an_open_connection_sees_whole_tables_while_crawls_compact_and_publish(web, lake, monkeypatch):
    monkeypatch.setattr(compaction, "FILES_PER_TIER", 2)
    site = web.site().tree(15, fanout=2)
    before = lake.crawl(site).snapshot()
    query = """
        select count(*) = count(distinct (crawl_id, url)),
            count(*) = (select count(distinct (crawl_id, source_url)) from all_links),
            (select count(*) from page_ranks), (select count(*) from sites)
        from all_pages
    """
    seen, done = [], threading.Event()

    def read(connection):
        while not done.wait(0.02):
            try:
                seen.extend(connection.sql(query).fetchall())
            except Exception as error:  # noqa: BLE001 - the test shows it
                seen.append(repr(error))

    with linklake.connect(lake.path) as connection:
        (reader := threading.Thread(target=read, args=[connection])).start()
        try:
            assert lake.crawl(site, delay=0.05).crawl(site).snapshot() == before
        finally:
            done.set()
            reader.join()
        assert connection.sql("select distinct crawl_id from pages").fetchall() == [(3,)]
    assert set(seen) == {(True, True, 15, 1)}


def test_a_compaction_that_always_kills_its_worker_ends_the_run(web, lake, monkeypatch):
    site, run = web.site().tree(40, fanout=1), Pool.run

    def die_in_compaction(pool, function, *arguments):
        if function is compaction.write_compaction:
            raise WorkerDied(-9)
        return run(pool, function, *arguments)

    monkeypatch.setattr(Pool, "run", die_in_compaction)
    with pytest.raises(WorkerDied):
        lake.crawl(site)
