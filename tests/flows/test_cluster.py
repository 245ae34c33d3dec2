"""--dask, with a real scheduler and real workers."""

import signal

import pytest

import linklake
from support.cluster import Cluster, is_fetching
from support.processes import background, cli, free_port, start, until
from support.web import Reply, in_turn, page, plain, redirect

DELAY = 0.1


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, prefect):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.workers = [cluster.add_worker(), cluster.add_worker()]
        yield cluster


@pytest.fixture(scope="module")
def sites(module_web):
    sites = [module_web.site().tree(60, fanout=50) for _ in range(4)]
    for site in sites:
        site["/5"] = redirect("/57")
        site.robots("User-agent: *\nDisallow: /13")
    return sites


@pytest.fixture(scope="module")
def local(module_lake, sites):
    return module_lake.crawl(*sites).snapshot()


@pytest.fixture
def command(cluster, sites, lake, local):
    for site in sites:
        site.hits.clear()
    seeds = [site.url for site in sites]
    return ["crawl", *seeds, "--lake", lake.path, "--max-depth", "none", "--delay", DELAY, "--dask", cluster.address]


def in_mid_level(sites):
    until(lambda: min(len(site.hits) for site in sites) > 6)


def shortest_pause(sites):
    return min(gap for site in sites for gap in site.gaps())


def test_all_workers_share_the_work_and_the_tables_are_the_same(cluster, command, sites, lake, local):
    command[command.index(lake.path)] = lake.path.name  # a relative path means nothing on a worker
    with background(*command, "--header", "X-Key: secret", cwd=lake.path.parent) as process:
        until(lambda: all(is_fetching(worker, sites) for worker in cluster.workers))
        assert process.wait(240) == 0
    assert lake.snapshot() == local
    assert shortest_pause(sites) >= DELAY
    assert all(len(site.requested) == len(set(site.requested)) for site in sites)
    assert {hit.headers["x-key"] for site in sites for hit in site.hits} == {"secret"}
    assert list(cluster.tasks_done().values()) == [{"extract_links"}] * 2


def test_a_worker_that_is_killed_or_joins_loses_and_doubles_nothing(cluster, command, sites, lake, local):
    with background(*command) as process:
        in_mid_level(sites)
        assert is_fetching(cluster.workers[0], sites)
        cluster.remove(cluster.workers.pop(0))
        cluster.workers.append(cluster.add_worker())
        assert process.wait(240) == 0
    assert lake.snapshot() == local
    assert shortest_pause(sites) >= DELAY


def test_a_worker_that_is_given_up_but_alive_makes_no_more_requests(cluster, command, sites, lake, local):
    with background(*command) as process:
        in_mid_level(sites)
        frozen = cluster.workers.pop(0)
        assert is_fetching(frozen, sites)
        frozen.send_signal(signal.SIGSTOP)  # its children go on
        cluster.client.sync(cluster.client.scheduler.unregister, address=frozen.address, stimulus_id="lost")
        assert process.wait(240) == 0
    frozen.kill()
    cluster.workers.append(cluster.add_worker())
    assert lake.snapshot() == local
    assert shortest_pause(sites) >= DELAY


def test_a_killed_flow_stops_the_cluster_and_goes_on_without_it(cluster, command, sites, lake, local):
    with background(*command, "--delay", 1) as process:  # so that a fetcher that starts late finds the other at work
        until(lambda: min(len(site.hits) for site in sites) > 2)
        process.kill()
    until(lambda: not any(is_fetching(worker, sites) for worker in cluster.workers))
    assert max(len(site.hits) for site in sites) < 45  # the level has 50 pages
    assert lake.crawl(*sites).snapshot() == local
    assert lake.summary.crawl_id == 1


def test_the_rate_and_retry_after_hold_for_the_whole_cluster(cluster, web, lake):
    sites = [web.site().tree(10, fanout=9) for _ in range(4)]
    sites[0]["/"] = in_turn(Reply("", 429, {"Retry-After": "2"}), sites[0].routes["/"])
    lake.crawl(*sites, dask=cluster.address, rate=20)
    starts = sorted(hit.start for site in sites for hit in site.hits)
    assert max(sum(0 <= other - start < 1 for other in starts) for start in starts) <= 22
    assert sites[0].gaps()[1] >= 2


def test_a_users_code_travels_to_the_workers(cluster, web, lake, tmp_path):
    site = web.site().tree(5)
    (tmp_path / "mine.py").write_text("def title(page): return {'title': page.soup.title.string}")
    lake.crawl(site, dask=cluster.address, extractor=lambda page: {"status": page.status})
    flags = ["--lake", lake.path, "--dask", cluster.address]
    cli("extract", "--extractor", "mine.py:title", "--content", *flags, cwd=tmp_path)
    assert lake.sql("select count(data.status), count(data.title), (select count(*) from contents) from records") == [
        (5, 5, 5)
    ]
    assert lake.crawl(site, dask=cluster.address, reuse="1h").summary.reused == 5


def test_a_worker_keeps_no_script_for_a_later_run(cluster, web, lake, chromium):
    site = web.site({"/": page(head='<script src="/app.js"></script>')})
    for run in range(3):  # so that one of the two workers has a second turn
        site["/app.js"] = plain(f"document.title = 'run {run}'", media_type="text/javascript")
        assert lake.crawl(site, dask=cluster.address, render=True).column("select title from pages") == [f"run {run}"]


def test_an_unfit_worker_is_named_before_any_request(cluster, web, lake, tmp_path):
    site = web.site({"/": page()})
    (bare := tmp_path / "bare").mkdir()
    (bare / "linklake.py").write_text("raise ModuleNotFoundError('No module named linklake')")
    worker = cluster.add_worker(env={"PYTHONPATH": str(bare)})
    with pytest.raises(linklake.CrawlError, match=f"{worker.address} needs linklake .* cannot import it"):
        lake.crawl(site, dask=cluster.address)
    cluster.remove(worker)
    assert site.hits == []


def test_a_worker_that_dies_during_the_check_is_not_said_to_lack_the_package(cluster, web, lake, tmp_path):
    site = web.site({"/": page()})
    (tmp_path / "linklake.py").write_text("import os; os._exit(1)")
    worker = cluster.add_worker(env={"PYTHONPATH": str(tmp_path)})
    with pytest.raises(linklake.CrawlError, match=f"{worker.address} does not answer"):
        lake.crawl(site, dask=cluster.address)
    cluster.remove(worker)
    assert site.hits == []


def test_a_worker_that_cannot_see_the_lake_is_named_before_any_request(cluster, web, lake, monkeypatch):
    site, make = web.site({"/": page()}), linklake.lake.layout.Lake.__init__

    def on_a_disk_of_our_own(self, *location):
        make(self, *location)
        self.work = type(self.work)("/proc/self/cwd/.work")  # another folder for each process

    monkeypatch.chdir(lake.path.parent)
    monkeypatch.setattr("linklake.lake.layout.Lake.__init__", on_a_disk_of_our_own)
    with pytest.raises(linklake.CrawlError, match=r"worker tcp:\S+ cannot see or write to the lake"):
        lake.crawl(site, dask=cluster.address)
    assert site.hits == []


def test_a_scheduler_that_is_absent_or_empty_or_dies_is_one_line(web, lake, tmp_path):
    site = web.site().tree(60, fanout=59)
    command = ["crawl", site.url, "--lake", lake.path, "--delay", DELAY, "--dask"]
    assert "write it as tcp://" in cli(*command, "http://127.0.0.1:8787/status", status=2).stderr
    assert "cannot be reached" in cli(*command, f"127.0.0.1:{free_port()}", status=1).stderr
    assert not lake.path.exists()
    with Cluster(tmp_path) as cluster:
        assert "has no worker" in cli(*command, cluster.address, status=1).stderr
        assert site.hits == []
        cluster.add_worker()
        with start(*command, cluster.address) as process:
            in_mid_level([site])
            cluster.client.close()
            cluster.scheduler.kill()
            stderr = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in stderr) == (1, False)
    assert "run the same command to resume" in stderr
    assert len(lake.crawl(site).sql("from pages")) == 60
