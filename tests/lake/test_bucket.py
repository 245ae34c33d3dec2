"""A lake's storage in a bucket, without a crawl. flows/test_bucket_crawls.py has those."""

import base64
import hashlib
import itertools
import json
import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

import linklake
from linklake import CrawlError, Settings, UsageError
from linklake.analysis.connection import open_catalog
from linklake.cli.main import run
from linklake.lake import parquet, snapshots
from linklake.lake.bucket import client, commits, storage, uploader
from linklake.lake.bucket.lease import LAPSE_SECONDS, LeaseLost
from linklake.lake.crawls import CrawlRecord
from linklake.lake.layout import Lake
from linklake.lake.lock import is_busy, writing
from linklake.lake.schema import BODIES, DOMAIN_RANKS, PAGES
from support.buckets import CUT_BODY, HANG_UP, KEY, LOSE_REPLY, SECRET
from support.formats import FIXTURES
from support.lakes import Crawled
from support.processes import until


@pytest.fixture(autouse=True)
def without_waits(monkeypatch):
    monkeypatch.setattr(client, "MAX_BACK_OFF", 0.01)
    monkeypatch.setattr(client, "FIRST_PATIENCE", 0)
    monkeypatch.setattr(uploader, "LEAST_INTERVAL", 0)
    monkeypatch.setattr(uploader, "INTERVAL", 3600)  # so that only a flush commits


def publish(lake, crawl_id, *urls):
    rows = parquet.from_rows(PAGES, [{"crawl_id": crawl_id, "url": url} for url in urls])
    parquet.write(lake.table_file("pages", crawl_id), PAGES, [rows])
    CrawlRecord(crawl_id, "crawl", [], "{}").save(lake, "finished")


def rank(lake, domain):
    snapshots.replace(lake, DOMAIN_RANKS, [parquet.from_rows(DOMAIN_RANKS, [{"domain": domain}])])


def urls(store):
    return Crawled(store.url).column("select url from all_pages order by url")


@contextmanager
def lapsed(store):
    store.clock_ahead = LAPSE_SECONDS + 5
    yield
    store.clock_ahead = 0


def test_a_setting_keeps_a_url_and_makes_a_path_of_anything_else():
    for given in ("s3://bucket/lake", "S3://bucket/lake/", Path("s3://bucket/lake")):
        assert Settings(lake=given).lake == Lake(given).path == "s3://bucket/lake"
    for given in ("data/lake", Path("/s3:/x"), "a:b", "./s3://x"):
        settings = Settings(lake=given)
        assert settings.lake.absolute() == Path(given).absolute()
        assert Settings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("gs://bucket/lake", "cannot be at a gs:// address"),
        ("https://bucket.test/lake", "cannot be at a https:// address"),
        ("s3://", "no bucket's name"),
        ("s3://a b/lake", "no bucket's name"),
        ("s3://bucket/a/../b", "no prefix"),
        ("s3://bucket/a//b", "no prefix"),
        (f"s3://{KEY}:{SECRET}@bucket/lake", "without a login"),
        (f"s3://{KEY}:a/{SECRET}@bucket/lake", "without a login"),
    ],
)
def test_a_bad_address_is_refused_and_makes_no_folder(url, problem, web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=problem) as raised:
        linklake.crawl((site := web.site()).url, lake=url)
    assert (site.hits, list(tmp_path.iterdir()), SECRET in str(raised.value)) == ([], [], False)


def test_results_do_not_go_to_a_folder_named_after_the_scheme(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url, lake = web.site().url, ["--lake", str(FIXTURES / "format-2")]
    commands = [["urls", url, "--lake", "lake"], ["discover", "rw", url], ["export", "pages", "--format", "csv", *lake]]
    for command in commands:
        with pytest.raises(UsageError, match="Only --lake can be in a bucket"):
            run([*command, "--out", "s3://bucket/out"])
    assert list(tmp_path.iterdir()) == []


def test_an_unfit_store_is_named_before_any_request(store, web, monkeypatch):
    site = web.site()

    def refusal(url, kind=UsageError):
        with pytest.raises(kind) as raised:
            linklake.crawl(site.url, lake=url)
        return str(raised.value)

    assert "There is no bucket s3://absent-bucket" in refusal("s3://absent-bucket/lake")
    store.write("tables/sales.csv", b"1")
    assert "is no lake, yet holds tables" in refusal(store.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "OTHERKEY")
    assert "refuses the login" in (message := refusal(store.url)) and "OTHERKEY" not in message
    store.fault = lambda call: HANG_UP
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setattr(client, "_answered", set())
    assert "does not answer" in refusal(store.url, CrawlError)
    assert site.hits == []


@pytest.mark.parametrize("header", ["if-match", "if-none-match"])
@pytest.mark.parametrize("manner", ["ignores", "refuses"])
def test_a_store_without_conditional_writes_is_refused(store, header, manner):
    if manner == "ignores" and "TEST_S3_PORT" in os.environ:
        pytest.skip("a real server checks the signature, which covers the header")
    store.fault = lambda call: call.headers.pop(header, None) and manner == "refuses" and (501, "NotImplemented")
    for _ in range(2):  # the first has left no lease
        with pytest.raises(UsageError, match="has no conditional writes"), writing(Lake(store.url)):
            pass
    assert store.etags() == {}


def test_a_store_may_require_content_md5_on_a_delete(store):
    def require_md5(call):
        digest = base64.b64encode(hashlib.md5(call.body).digest()).decode()
        return "?delete" in call.target and call.headers.get("content-md5") != digest and (400, "MissingContentMD5")

    store.fault = require_md5
    for crawl_id in (1, 2):
        with writing(Lake(store.url)) as lake:
            with lake.changing(old := lake.table_files("pages")):
                lake.storage.delete(old)
            publish(lake, crawl_id, str(crawl_id))
    assert urls(store) == ["2"]


def test_the_keys_of_aws_login_count(store, monkeypatch, tmp_path):
    session = "arn:aws:iam::123456789012:user/ann"
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {session}\n")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    with pytest.raises(UsageError, match="aws login"):
        Lake(store.url).exists()
    keys = {"accessKeyId": KEY, "secretAccessKey": SECRET, "sessionToken": "", "accountId": "123456789012"}
    token = {"accessToken": keys | {"expiresAt": "2999-01-01T00:00:00Z"}}
    token |= dict.fromkeys(["refreshToken", "dpopKey", "clientId"], "unused")
    (tmp_path / f"{hashlib.sha256(session.encode()).hexdigest()}.json").write_text(json.dumps(token))
    with writing(Lake(store.url)) as lake:
        publish(lake, 1, "a")
    assert urls(store) == ["a"]


def test_a_second_writer_is_refused_until_the_first_has_ended(store):
    with writing(Lake(store.url)) as lake:
        lake.storage.flush()
        assert is_busy(Lake(store.url))
        with pytest.raises(UsageError, match="Another run is writing"), writing(Lake(store.url)):
            pass
    with writing(Lake(store.url)):
        pass
    assert not any(secret.encode() in store.read(name) for name in store.etags() for secret in (KEY, SECRET))


@pytest.mark.slow
def test_a_writer_that_wakes_at_any_call_after_a_takeover_changes_nothing(store):
    """Each round stops the old writer one call later. Its commit is there whole or not at all."""
    store.ignores_delete_conditions = "TEST_S3_PORT" not in os.environ  # a real server checks the signature
    outcomes = set()
    for round_ in itertools.count(1):
        calls, frozen, thaw = itertools.count(1), threading.Event(), threading.Event()
        old, number, ended = Lake(store.url), 3 * round_, threading.Event()

        def freeze(call, calls=calls, frozen=frozen, thaw=thaw, round_=round_):
            if next(calls) == round_:
                frozen.set()
                thaw.wait()

        with pytest.raises(LeaseLost), writing(old):
            publish(old, number - 1, "pruned")
            old.storage.flush()
            old.storage.delete(old.table_files("pages", number - 1))
            publish(old, number, "old")
            store.fault = freeze
            flushing = threading.Thread(target=_flush, args=[old, ended])
            flushing.start()
            until(lambda frozen=frozen, ended=ended: frozen.is_set() or ended.is_set())
            store.fault = lambda call: None
            with lapsed(store), writing(Lake(store.url)) as new:
                files = [new.table_files("pages", number), new.table_files("crawls", number)]
                outcomes.add((*map(bool, files), not new.table_files("pages", number - 1)))
                for crawl_id in (number - 1, number):
                    publish(new, crawl_id, "pruned" if crawl_id < number else "new")
            with writing(Lake(store.url)) as later:  # the names stay out of use for every later writer
                later.storage.delete(later.table_files("pages", number - 1))
                publish(later, number - 1, "pruned")
            before = store.etags()
            thaw.set()
            flushing.join()
            rank(old, "late.test")
        assert store.etags() == before
        if not frozen.is_set():
            break
    assert outcomes == {(False, False, False), (True, True, True)}
    assert set(urls(store)) == {"new", "pruned"}


def _flush(lake, ended):
    try:
        lake.storage.flush()
    except CrawlError:
        pass
    finally:
        ended.set()


@pytest.mark.parametrize("fault", [(503, "SlowDown"), (500, "InternalError"), HANG_UP, LOSE_REPLY, CUT_BODY])
def test_each_call_may_fail_once(store, fault):
    seen, lease_writes = set(), itertools.count()

    def fail_the_first_try(call):
        key = call.method, call.target, call.headers.get("range"), call.headers.get("if-match")
        if call.method == "PUT" and "/.lock" in call.target:  # each try has a new condition
            return fault if next(lease_writes) % 3 == 0 else None
        is_first = key not in seen and not seen.add(key)
        return fault if is_first else None

    store.fault = fail_the_first_try
    with writing(Lake(store.url)) as lake:
        publish(lake, 1, "a")
    with writing(Lake(store.url)) as lake:
        with lake.changing(files := lake.table_files("pages")):
            lake.storage.delete(files)
        publish(lake, 2, "b")
    assert urls(store) == ["b"]
    assert not is_busy(Lake(store.url))


def test_an_outage_holds_the_fetchers_and_is_waited_out(store, monkeypatch):
    with writing(Lake(store.url)) as lake:
        store.fault = lambda call: HANG_UP
        publish(lake, 1, "a")
        with monkeypatch.context() as patch:
            patch.setattr(uploader, "MOST_BEHIND", 0.01)
            lake.storage.flush(wait=False)
            count = len(store.calls)
            until(lambda: len(store.calls) > count + 10 and lake.storage.is_behind())
        store.fault = lambda call: None
    assert urls(store) == ["a"]


def test_an_outage_beyond_the_patience_ends_the_run_and_leaves_the_last_commit(store, monkeypatch):
    monkeypatch.setattr(storage, "LEAST_PATIENCE", 0)
    with pytest.raises(CrawlError, match=r"keeps failing.*same command"), writing(Lake(store.url), 0) as lake:
        publish(lake, 1, "a")
        lake.storage.flush()
        store.fault = lambda call: (503, "ServiceUnavailable")
        publish(lake, 2, "b")
    store.fault = lambda call: None
    assert urls(store) == ["a"]


def test_a_cache_that_is_wiped_deletes_nothing_in_the_bucket(store):
    with pytest.raises(CrawlError, match="Something has removed"), writing(Lake(store.url)) as lake:
        publish(lake, 1, "a")
        lake.storage.flush()
        shutil.rmtree(lake.tables)
    assert urls(store) == ["a"]
    assert not lake.root.exists()


def test_a_listing_follows_its_pages(store):
    for name in "abcde":
        store.write(name, b"")
    assert [key[-1] for key, _ in client.Client(store.bucket).list("some/", page_size=2)] == list("abcde")


@pytest.mark.slow  # it makes every view
def test_a_connection_sees_new_and_replaced_files_under_any_prefix(store):
    url = f"s3://{store.bucket}/it's [1] depth=5/läke+%20*"
    with writing(Lake(url)) as lake:
        rank(lake, "a.test")
    connection = linklake.connect(url)
    assert connection.sql("select domain from domain_ranks").fetchall() == [("a.test",)]
    with writing(Lake(url)) as lake:
        rank(lake, "b.test")
        publish(lake, 1, "a")
    assert connection.sql("select r.domain, url, depth from domain_ranks r, pages").fetchall() == [
        ("b.test", "a", None)
    ]
    assert connection.sql("from duckdb_extensions() where loaded and extension_name = 'httpfs'").fetchall() == []
    with pytest.raises(duckdb.Error, match="cannot write"):
        connection.execute(f"copy pages to 's3://{store.bucket}/out.csv'")


def test_a_query_is_tried_again_if_its_file_is_replaced(store):
    with writing(Lake(store.url)) as lake:
        rank(lake, "a.test")

    def replace_first(call):
        if "domain_ranks/" in call.target and "range" in call.headers:
            store.fault = lambda call: None
            with writing(Lake(store.url)) as lake:
                rank(lake, "b.test")

    store.fault = replace_first
    catalog = open_catalog(Lake(store.url))
    assert catalog.retrying(lambda: catalog.execute("select domain from domain_ranks").fetchall()) == [("b.test",)]


def test_a_store_that_fails_under_a_query_is_one_line(store, monkeypatch):
    with writing(Lake(store.url)) as lake:
        rank(lake, "a.test")
    store.fault = lambda call: "range" in call.headers and (403, "AccessDenied")
    with pytest.raises(UsageError, match=r"^The bucket \S+ at \S+ refuses the login \(AccessDenied\)[^\n]*$"):
        run(["sql", "from domain_ranks", "--lake", store.url])


def test_a_query_reads_only_the_columns_and_row_groups_that_it_needs(store, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 500_000)
    monkeypatch.setattr(commits, "PART_BYTES", 5 * 2**20)  # so that the bodies take two parts
    bodies = [{"content_hash": f"{n:064}", "body": os.urandom(50_000)} for n in range(120)]
    with writing(Lake(store.url)) as lake:
        parquet.write(lake.table_file("bodies", 1), BODIES, (parquet.from_rows(BODIES, [row]) for row in bodies))
        publish(lake, 1, *(os.urandom(500).hex() for _ in range(2000)))
    for query, answer, most_bytes in [
        ("select count(*) from pages", 2000, 100_000),
        (f"select body from bodies where content_hash = '{77:064}'", bodies[77]["body"], 2_000_000),
    ]:
        store.reset_counts()
        assert Crawled(store.url).column(query) == [answer]
        assert store.bytes_read < most_bytes
