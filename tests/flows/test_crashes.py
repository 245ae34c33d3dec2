"""Real processes, ended at random moments. CRASH_KILLS=20 in the environment makes it a longer trial."""

import contextlib
import json
import os
import random
import resource
import shutil
import signal
import threading
import time

import pytest

from linklake.crawling.session import Session
from linklake.runtime.retries import MAX_FAILURES
from support.lakes import Crawled
from support.processes import alive, background, cli, descendants, start, until
from support.web import Reply, in_turn, page, redirect

KILLS = int(os.environ.get("CRASH_KILLS", "3"))
DELAY = 0.05


@pytest.fixture(scope="module")
def sites(module_web):
    sites = [module_web.site().tree(25 * (KILLS + 2), fanout=8) for _ in range(3)]
    for site in sites:
        site["/5"] = redirect("/70")
        site.robots("User-agent: *\nDisallow: /13")
    return sites


@pytest.fixture(scope="module")
def undisturbed(module_lake, sites):
    return module_lake.crawl(*sites).snapshot()


@pytest.fixture
def command(sites, lake, undisturbed):
    for site in sites:
        site.hits.clear()
    return ["crawl", *(site.url for site in sites), "--lake", lake.path, "--max-depth", "none", "--workers", 2]


def after_more_requests(site, count, process):
    goal = len(site.hits) + count
    until(lambda: len(site.hits) >= goal or process.poll() is not None)


@contextlib.contextmanager
def querying_all_the_while(lake):
    keys = {"pages": "url", "urls": "url", "links": "(source_url, position)", "bodies": "content_hash"}
    doubled = " + ".join(f"(select count(*) - count(distinct {key}) from {table})" for table, key in keys.items())
    query = f"select {doubled} as doubled, (select count(*) from pages) as pages"
    results, done = [], threading.Event()

    def ask():
        until(lambda: (lake.path / "lake.json").exists())
        while not done.wait(0.5):
            with start("sql", query, "--format", "json", "--lake", lake.path) as process:
                results.append(process.communicate())

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    yield
    done.set()
    thread.join()
    assert [stderr for _, stderr in results if stderr] == []
    rows = [json.loads(stdout)[0] for stdout, _ in results]
    assert {row["doubled"] for row in rows} == {0}
    assert [row["pages"] for row in rows] == sorted(row["pages"] for row in rows)


def test_kills_and_a_damaged_frontier_lose_and_double_nothing(command, sites, lake, undisturbed):
    chance = random.Random(1)
    harms = [
        lambda path: path.write_bytes(b"junk"),
        lambda path: path.unlink(),
        lambda path: shutil.rmtree(path.parents[2]),
    ]
    with querying_all_the_while(lake):
        for kill in range(KILLS):
            with background(*command, "--delay", DELAY) as process:
                after_more_requests(sites[0], chance.randint(1, 25), process)
                workers = descendants(process)
                process.kill()
                until(lambda workers=workers: not alive(workers), 20)
            harms[kill % 3](next(lake.path.rglob("*.duckdb")))
        cli(*command, "--delay", DELAY)
    assert lake.snapshot() == undisturbed
    assert lake.column("select state from crawls") == ["finished"]
    assert min(gap for site in sites for gap in site.gaps()) >= DELAY


def test_killed_workers_do_not_even_end_the_run(command, sites, lake, undisturbed):
    with background(*command, "--delay", DELAY) as process:
        for _ in range(min(KILLS, MAX_FAILURES)):
            after_more_requests(sites[0], 25, process)
            for worker in descendants(process):
                worker.kill()
        assert process.wait(240) == 0
    assert lake.snapshot() == undisturbed
    assert min(gap for site in sites for gap in site.gaps()) >= DELAY


def test_signals_and_a_full_disk_end_the_run_with_a_word(command, sites, lake, undisturbed):
    for number in (signal.SIGINT, signal.SIGTERM):
        with start(*command, "--delay", DELAY, process_group=0) as process:
            after_more_requests(sites[0], 12, process)
            workers = descendants(process)
            os.killpg(process.pid, number)
            stderr = process.communicate(timeout=60)[1]
        assert (process.returncode, "Traceback" in stderr) == (130, False)
        assert "run the same command to resume" in stderr
        until(lambda workers=workers: not alive(workers), 20)

    # A limit on the size of files fails writes as a full disk does, and needs no mount.
    full = cli(
        *command, "--delay", 0, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (13_000, 13_000))
    )
    assert "Traceback" not in full.stderr
    assert "same command" in full.stderr
    cli(*command, "--delay", 0)
    assert lake.snapshot() == undisturbed


@pytest.mark.parametrize("step", ["parquet.write", "sweep"])
def test_a_crash_inside_publish_is_made_good(sites, lake, undisturbed, monkeypatch, step):
    from linklake.crawling import active
    from linklake.lake import parquet

    write = parquet.write

    def crash(path, *arguments, **options):
        if step == "sweep" or path.parts[-3:-1] == ("tables", "crawls"):
            raise OSError("crash")
        write(path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="crash"):
        patch.setattr(*((parquet, "write") if step == "parquet.write" else (active, "sweep")), crash)
        lake.crawl(*sites)
    assert lake.snapshot()[1:] == undisturbed[1:]
    assert lake.column("select url from pages order by url") == [row[0] for row in undisturbed[0]]
    assert lake.crawl(*sites).snapshot() == undisturbed
    assert not (lake.path / "live").exists()


def test_retry_after_outlasts_a_kill_which_leaves_no_embedded_server(web, tmp_path, prefect):
    site = web.site({"/": in_turn(Reply("", 429, {"Retry-After": "12"}), page())})
    lake = Crawled(tmp_path / "lake")
    with background("crawl", site.url, "--lake", lake.path, env={"PREFECT_API_URL": None}) as process:
        until(lambda: site.pages_requested)
        time.sleep(1)
        children = descendants(process)
        assert any("server.process" in " ".join(child.cmdline()) for child in children)
        process.kill()
        until(lambda: not alive(children), 20)
    lake.crawl(site)
    assert site.gaps()[-1] >= 12


def test_the_pages_are_published_though_ranking_fails(web, lake, monkeypatch):
    site = web.site().tree(3)
    lake.crawl(site)
    monkeypatch.setattr("linklake.analysis.ranks.pagerank", lambda graph: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        lake.crawl(site)
    assert lake.column("select state from crawls") == ["finished"] * 2
    assert lake.sql("from page_ranks") == []  # rather than the first crawl's


def test_a_limit_that_is_raised_on_resuming_holds_though_that_run_dies(web, lake, monkeypatch):
    site = web.site().tree(13)
    with monkeypatch.context() as patch:
        patch.setattr(Session, "stop_reason", property(lambda _: "max_time" if "/1" in site.requested else None))
        summary = lake.crawl(site, max_depth=1, delay=0.7).summary
    assert (summary.state, "max_depth" in summary.skipped) == ("paused", True)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("linklake.frontier.paths.PathTable.check_again", lambda self: 1 / 0)
        lake.crawl(site, max_depth=2)
    assert lake.crawl(site, max_depth=2).summary.pages == 13
