"""Whole runs on a lake in a bucket. Each run has a disk of its own, as on another machine."""

import io
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time

import pyarrow.parquet as pq
import pytest

import linklake
from linklake.lake.bucket.caches import IN_USE
from linklake.lake.bucket.lease import LAPSE_SECONDS
from linklake.lake.bucket.uploader import MOST_BEHIND
from support import machines
from support.buckets import HANG_UP, KEY, LOSE_REPLY, SECRET
from support.cluster import Cluster
from support.formats import copy_fixture, site_of_the_fixtures
from support.lakes import Crawled
from support.listings import FEED_TAG, rss
from support.processes import ROOT, alive, background, cli, descendants, start, until
from support.web import HTML, Reply, in_turn, page

DELAY = 0.05


@pytest.fixture
def bucket(store, prefect):
    return Crawled(store.url)


@pytest.fixture
def new_disk(tmp_path_factory):
    return lambda: {"TMPDIR": str(tmp_path_factory.mktemp("disk"))}


class Gate:
    """Keeps a page's reply back, so that a crawl cannot end before a test has disturbed it."""

    def __init__(self, site, path):
        self.reached, self.open, reply = threading.Event(), threading.Event(), site.routes[path]
        site[path] = lambda hit: self.reached.set() or (self.open.wait(240) and reply)


@pytest.fixture(scope="module")
def undisturbed(module_web, module_lake):
    sites = [module_web.site().tree(30, fanout=8) for _ in range(2)]
    return sites, module_lake.crawl(*sites).snapshot()


@pytest.fixture
def command(undisturbed, store):
    for site in undisturbed[0]:
        site.tree(30, fanout=8).hits.clear()
    flags = ["--lake", store.url, "--max-depth", "none", "--workers", 1, "--delay", DELAY, "--timeout", 240]
    return ["crawl", *(site.url for site in undisturbed[0]), *flags]


def stored_urls(store):
    """Those in the live parts that the bucket's manifest names."""
    names = json.loads(store.read("manifest.json"))["live"] if "manifest.json" in store.etags() else ()
    parts = (pq.read_table(io.BytesIO(store.read(f"live/{name}"))) for name in names if name.startswith("pages/"))
    return {url for part in parts for url in part["url"].to_pylist()}


def requested(sites):
    return [site.origin + path for site in sites for path in site.pages_requested]


def with_etag(reply):
    headers = HTML | {"ETag": '"1"'}
    return lambda hit: Reply("", 304, headers) if "if-none-match" in hit.headers else Reply(reply.body, 200, headers)


def test_a_killed_crawl_resumes_on_another_machine(command, undisturbed, store, bucket, new_disk):
    sites, tables = undisturbed
    gate = Gate(sites[0], "/20")
    with background(*command, env=(disk := new_disk())) as process:
        assert gate.reached.wait(120)
        until(lambda: sites[0] / "19" in stored_urls(store))
        workers = descendants(process)
        process.kill()
        until(lambda: not alive(workers))
    gate.open.set()
    subprocess.run(["rm", "-r", disk["TMPDIR"]], check=True)
    stored, count = stored_urls(store), [len(site.hits) for site in sites]
    store.clock_ahead = -3600  # however long this takes, the lease has not lapsed
    assert "Another run is writing" in cli(*command, env=new_disk(), status=2).stderr
    assert [len(site.hits) for site in sites] == count
    store.clock_ahead = LAPSE_SECONDS + 5
    output = cli(*command, env=(disk := new_disk()))
    assert bucket.snapshot() == tables
    assert all(requested(sites).count(url) == 1 for url in stored)
    assert min(gap for site in sites for gap in site.gaps()) >= DELAY
    assert [name for name in store.etags() if name.startswith("live/")] == []
    assert [name for name in os.listdir(disk["TMPDIR"]) if "linklake" in name] == []  # noqa: PTH208
    everything = (output.stdout + output.stderr).encode() + b"".join(map(store.read, store.etags()))
    assert KEY.encode() not in everything and SECRET.encode() not in everything


def test_retry_after_outlasts_a_kill_and_the_same_machine_need_not_wait_for_the_lease(web, store, bucket, tmp_path):
    site = web.site({"/": in_turn(Reply("", 429, {"Retry-After": "12"}), page())})
    command, env = ["crawl", site.url, "--lake", store.url, "--delay", 0], {"TMPDIR": str(tmp_path)}

    def has_the_wait():
        files = [json.loads(store.read(name)) for name in store.etags() if name.startswith("hosts/")]
        return any(host["wait"] > 5 for file in files for host in file["hosts"].values())

    with background(*command, env=env) as process:
        until(has_the_wait)
        process.kill()
    assert list(tmp_path.glob(f"*/{IN_USE}"))
    store.clock_ahead = -3600
    cli(*command, env=env)
    assert site.gaps()[-1] >= 12
    assert list(tmp_path.glob(f"*/{IN_USE}")) == []


def test_a_frozen_writer_commits_nothing_once_another_has_taken_over(command, undisturbed, store, bucket, new_disk):
    sites, tables = undisturbed
    gate = Gate(sites[0], "/20")
    with start(*command, env=new_disk()) as frozen:
        assert gate.reached.wait(120)
        frozen.send_signal(signal.SIGSTOP)
        try:
            gate.open.set()
            store.clock_ahead = LAPSE_SECONDS + 5
            cli(*command, env=new_disk())
            before = {name: etag for name, etag in store.etags().items() if not name.startswith("live/")}
        finally:
            frozen.send_signal(signal.SIGCONT)
        stderr = frozen.communicate(timeout=120)[1]
    assert (frozen.returncode, "Traceback" in stderr, "Another run has taken over" in stderr) == (1, False, True), (
        stderr
    )
    assert {name: etag for name, etag in store.etags().items() if not name.startswith("live/")} == before
    assert bucket.snapshot() == tables


def test_faults_and_an_outage_of_the_store_lose_and_repeat_nothing(command, undisturbed, store, bucket, tmp_path):
    sites, tables = undisturbed
    gate = Gate(sites[0], "/20")
    faults = itertools.cycle(
        [None, (503, "SlowDown"), None, None, LOSE_REPLY, None, (500, "InternalError"), None, None]
    )
    store.fault = lambda call: next(faults)
    with start(*command, env={"TMPDIR": str(tmp_path)}) as process:
        assert gate.reached.wait(120)
        store.fault = lambda call: HANG_UP
        count = len(store.calls)
        until(lambda: len(store.calls) > count + 10)  # so that no commit is still under way
        time.sleep(MOST_BEHIND + 2)
        gate.open.set()
        count = len(store.calls)
        until(lambda: len(store.calls) > count + 2)
        assert "/22" not in sites[0].requested
        store.fault = lambda call: next(faults)
        output = process.communicate(timeout=240)
    assert process.returncode == 0, output
    assert bucket.snapshot() == tables
    assert len(requested(sites)) == len(set(requested(sites)))


def test_a_lake_of_the_release_works_in_a_bucket_and_back_in_a_folder(store, bucket, web, tmp_path):
    copy_fixture("format-1", folder := Crawled(tmp_path / "lake"))
    store.upload(folder.path)
    assert bucket.snapshot() == folder.snapshot()
    site = site_of_the_fixtures(web)
    stored = {url.removeprefix(site.origin) for url in bucket.column("select url from pages")}
    bucket.crawl(site, proxy=web.proxy)
    assert bucket.summary.lake == store.url
    assert stored and site.pages_requested and not stored & set(site.pages_requested)
    copy = Crawled(store.download(tmp_path / "copy"))
    assert copy.snapshot() == bucket.snapshot()
    assert pq.read_table(copy.path / "tables/crawls").num_rows == 3
    assert copy.crawl(site, proxy=web.proxy).summary.crawl_id == 4


def test_monitor_recrawls_prune_and_the_commands_that_read(store, bucket, web, tmp_path, fork_workers):
    site = web.site({"/": with_etag(page("/a", head=FEED_TAG.format("/feed"))), "/a": page(text="one")}, name="a.test")
    site["/feed"] = rss("/a")
    (listing := tmp_path / "sites.txt").write_text(site.url)
    settings = {"lake": store.url, "allow_list": listing, "proxy": web.proxy, "delay": 0, "workers": 1}
    linklake.monitor(**settings, full_interval=0, feed_interval=0)
    site["/a"] = page(text="two")
    linklake.monitor(**settings, feed_interval=0)
    assert bucket.column("select url from pages where not_modified") == [site.url]
    site.routes |= {"/feed": rss("/a", "/b"), "/b": page()}
    assert len(linklake.monitor(**settings)) == 1
    assert bucket.column("select kind from crawls order by crawl_id") == ["full", "full", "feed"]

    folder = store.download(tmp_path / "copy")
    for command in (["diff"], ["status"], ["why", site / "b"], ["sql", "select url from pages order by url"]):
        expected = cli(*command, "--lake", folder).stdout.replace(str(folder), store.url)
        assert cli(*command, env={"LINKLAKE_LAKE": store.url}).stdout == expected
    cli("export", "--format", "warc", "--out", tmp_path / "pages.warc", "--lake", store.url)
    assert b"<p>two</p>" in (tmp_path / "pages.warc").read_bytes()
    assert cli("prune", "--keep", 1, "--lake", store.url).stdout == cli("prune", "--keep", 1, "--lake", folder).stdout
    assert bucket.snapshot() == Crawled(folder).snapshot()
    assert not bucket.sql("from bodies where contains(text, 'one')")


def test_reuse_and_extract(store, bucket, web, lake):
    site = web.site().tree(5)
    for each in (lake, bucket):
        each.crawl(site)
        site.hits.clear()
        each.crawl(site, reuse="1h")
        assert site.hits == []
        cli("extract", "--select", "words=p", "--content", "--lake", each.path)
    assert bucket.column("select fields['words'] from pages where reused order by url") == [
        [f"text {n}"] for n in range(5)
    ]
    assert bucket.snapshot() == lake.snapshot()
    assert bucket.sql("from contents order by content_hash") == lake.sql("from contents order by content_hash") != []


def test_a_cluster_recrawls_from_the_bucket_and_a_worker_without_a_login_is_named(store, bucket, web, tmp_path):
    site = web.site().tree(12)
    site.routes = {path: with_etag(reply) for path, reply in site.routes.items()}
    tables = Crawled(tmp_path / "local").crawl(site).snapshot()
    with Cluster(tmp_path) as cluster:
        cluster.add_worker()
        for _ in range(2):
            assert bucket.crawl(site, dask=cluster.address).snapshot() == tables
        assert bucket.column("select count(*) from pages where not_modified") == [12]
        assert list(cluster.tasks_done().values()) == [{"extract_links"}]
        site.hits.clear()
        worker = cluster.add_worker(env={"AWS_ACCESS_KEY_ID": "OTHERKEY"})
        with pytest.raises(linklake.CrawlError, match=f"{worker.address} is not ready: .* refuses the login"):
            bucket.crawl(site, dask=cluster.address)
    assert site.hits == []


@pytest.mark.skipif(not machines.are_possible(), reason="this machine refuses namespaces, or lacks iproute2")
def test_a_cluster_needs_no_shared_disk_and_outlasts_a_killed_and_a_cut_off_worker(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in ("FORK_SERVERS", "TEST_S3_PORT")}
    command = [*machines.ISOLATED, sys.executable, "-m", "support.machines_crawl", tmp_path]
    done = subprocess.run(command, cwd=ROOT / "tests", env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    print(done.stdout)
