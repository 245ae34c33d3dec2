"""Live files are merged as a crawl runs, also under readers."""

import threading

import linklake
from linklake.lake import compaction, manifest, parquet
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.schema import URL_LOG
from support.lakes import Crawled


def test_the_number_of_files_grows_with_the_logarithm_of_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "FIRST_TIER_BYTES", 10_000)
    most = 0
    with writing(Lake(tmp_path)) as lake:
        for number in range(300):
            rows = [{"crawl_id": 1, "url": f"http://a.test/{hash((number, n))}", "revision": number} for n in range(20)]
            parquet.write(path := lake.live_part("urls", 1), URL_LOG, [parquet.from_rows(URL_LOG, rows)], live=True)
            lake.manifest.update(add=[path])
            for plan in list(compaction.plan_compactions(lake, 1)):
                compaction.write_compaction(lake, plan)
                compaction.commit_compaction(lake, plan)
            most = max(most, len(list(path.parent.iterdir())))
    assert most < 3 * compaction.FILES_PER_TIER
    assert Crawled(tmp_path).sql("select count(*), count(distinct url) from all_urls") == [(6000, 6000)]


def test_replaced_files_stay_only_while_they_may_be_read(tmp_path, monkeypatch):
    with writing(Lake(tmp_path)) as lake:

        def replace_a_file():
            parquet.write(path := lake.live_part("urls", 1), URL_LOG, [], live=True)
            lake.manifest.update(add=[path], remove=lake.live_parts("urls"))
            return len(list(path.parent.iterdir()))

        assert [replace_a_file(), replace_a_file()] == [1, 1]
        with linklake.connect(tmp_path):
            assert [replace_a_file(), replace_a_file()] == [2, 3]
            monkeypatch.setattr(manifest, "KEEP_SECONDS", 0)
            assert replace_a_file() == 1
            monkeypatch.undo()
        assert [replace_a_file(), replace_a_file()] == [1, 1]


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
