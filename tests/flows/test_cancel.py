"""Cancelling and pausing a run in Prefect, at any moment, and the states that it ends in."""

import contextlib
import os
import signal
import subprocess
import threading
import time

import duckdb
import pytest
from prefect.exceptions import TerminationSignal
from prefect.task_engine import SyncTaskRunEngine

import linklake
from linklake.flows.crawl import crawl
from linklake.flows.monitor import monitor
from linklake.runtime.server.link import current_link
from linklake.workers.pool import in_background
from support.processes import alive, background, descendants, flow_run_into, prefect_api, until
from support.web import page

ENDLESS_QUERY = "select count(*) from range(1000000000000) where hash(range) = 0"


def set_state(lake, kind, **state):
    """As the UI's buttons do."""
    prefect_api(f"/flow_runs/{flow_run_into(lake)['id']}/set_state", state={"type": kind, **state})


def cancel(lake):
    set_state(lake, "CANCELLING")


def query():
    duckdb.connect(config={"threads": 1}).execute(ENDLESS_QUERY)


def loop():
    for _ in range(10_000):
        time.sleep(0.01)


def test_a_cancel_pauses_a_command_which_then_resumes(web, lake):
    site = web.site().tree(4)
    site["/2"] = page(latency=60)
    with background("crawl", site.url, "--delay", 0, "--lake", lake.path, stderr=subprocess.PIPE) as process:
        until(lambda: "/2" in site.requested)
        children = descendants(process)
        cancel(lake)
        stderr = process.communicate(timeout=50)[1]
    assert (process.returncode, "cancelled in Prefect" in stderr, "Traceback" in stderr) == (1, True, False)
    assert not alive(children)
    assert flow_run_into(lake)["state_type"] == "CANCELLED"
    assert lake.sql("select state, stop_reason from crawls") == [("paused", "interrupted")]
    site["/2"] = page()
    assert lake.crawl(site).sql("select count(*) from pages") == [(4,)]


@pytest.mark.parametrize(
    ("stage", "work", "state"),
    [
        ("linklake.crawling.publishing._write_pages", query, "paused"),
        ("linklake.analysis.ranks.rank_lake", loop, "finished"),
    ],
)
def test_a_cancel_ends_a_stage_on_the_flows_own_thread(web, lake, monkeypatch, stage, work, state):
    calls = []
    monkeypatch.setattr(stage, lambda *_: (calls.append(stage), cancel(lake), work(), calls.append("end")))
    site = web.site().tree(2)
    with pytest.raises(linklake.CrawlError, match="cancelled"):
        lake.crawl(site)
    assert calls == [stage]
    assert flow_run_into(lake)["state_type"] == "CANCELLED"
    assert lake.column("select state from crawls") == [state]


def test_a_cancel_ends_a_run_on_another_thread_before_its_next_task(web, lake, monkeypatch):
    ranked = []
    monkeypatch.setattr("linklake.analysis.ranks.rank_lake", lambda *_: ranked.append(True))
    monkeypatch.setattr(
        "linklake.sites.profiler.Profiler.profile",
        lambda _: (cancel(lake), until(lambda: current_link.get().cancellation.state)),
    )
    with pytest.raises(linklake.CrawlError, match="cancelled"):
        in_background(lake.crawl, web.site().tree(2)).result()
    assert (ranked, flow_run_into(lake)["state_type"]) == ([], "CANCELLED")


@contextlib.contextmanager
def paused_crawl(site, lake):
    """Paused while its first page is on its way."""
    seen, first = threading.Event(), page("/next")
    site["/"], site["/next"] = lambda hit: seen.wait(60) and first, page()
    with background("crawl", site.url, "--delay", 0, "--lake", lake.path, stderr=subprocess.PIPE) as process:
        until(lambda: "/" in site.requested)
        set_state(lake, "PAUSED")
        assert any("Paused in Prefect" in line for line in process.stderr)
        time.sleep(1)  # for the news to reach the fetcher
        seen.set()
        time.sleep(2)
        assert "/next" not in site.requested
        yield process


def test_a_paused_run_makes_no_request_until_it_is_resumed(web, lake):
    with paused_crawl(site := web.site(), lake) as process:
        prefect_api(f"/flow_runs/{flow_run_into(lake)['id']}/resume")
        assert process.wait(60) == 0
    assert ("/next" in site.requested, flow_run_into(lake)["state_type"]) == (True, "COMPLETED")


def test_a_run_whose_pause_times_out_ends_without_a_request(web, lake):
    with paused_crawl(site := web.site(), lake) as process:
        set_state(lake, "FAILED")  # as the server's services do
        assert (process.wait(60), "not resumed in time" in process.stderr.read()) == (1, True)
    assert ("/next" in site.requested, flow_run_into(lake)["state_type"]) == (False, "FAILED")
    assert lake.column("select state from crawls") == ["paused"]


@pytest.fixture
def signals_are_caught():
    """Prefect passes SIGTERM on once the run has ended, and a shell's background job ignores SIGINT."""
    handlers = {signal.SIGTERM: lambda *_: None, signal.SIGINT: signal.default_int_handler}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.mark.usefixtures("signals_are_caught")
@pytest.mark.parametrize("on_a_worker", [False, True])
def test_a_cancelled_run_has_no_crashed_task(web, lake, monkeypatch, on_a_worker):
    def cancelled_stage(_):
        cancel(lake)
        if on_a_worker:
            signal.raise_signal(signal.SIGTERM)
        loop()

    states, set_task_state = [], SyncTaskRunEngine.set_state
    monkeypatch.setattr("linklake.crawling.publishing._write_pages", cancelled_stage)
    monkeypatch.setattr(
        SyncTaskRunEngine,
        "set_state",
        lambda engine, state, **options: (
            states.append((engine.task.name, state.name)) or set_task_state(engine, state, **options)
        ),
    )
    with pytest.raises(linklake.CrawlError, match="cancelled"):
        lake.crawl(web.site().tree(2))
    assert [state for state in states if state[1] not in ("Running", "Completed")] == [("publish", "Cancelled")]
    assert "run it again to resume" in flow_run_into(lake)["state"]["message"]


@pytest.mark.usefixtures("signals_are_caught")
@pytest.mark.parametrize(
    ("number", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, TerminationSignal)]
)
def test_a_signal_inside_a_query_is_not_retried(web, lake, monkeypatch, number, raised):
    calls = []

    def interrupted_query(_):
        calls.append(threading.Timer(0.3, os.kill, [os.getpid(), number]))
        calls[-1].start()
        query()

    monkeypatch.setattr("linklake.crawling.publishing._write_pages", interrupted_query)
    with pytest.raises(raised):
        lake.crawl(web.site().tree(2))
    assert len(calls) == 1
    assert lake.column("select state from crawls") == ["paused"]


@pytest.mark.usefixtures("fork_workers")
@pytest.mark.parametrize("flow", [crawl, monitor], ids=lambda flow: flow.name)
def test_a_run_that_reaches_max_time_says_how_to_resume_and_returns_its_summary(web, lake, tmp_path, flow, caplog):
    (sites := tmp_path / "sites.txt").write_text((site := web.site().tree(30)).url)

    def run(**settings):
        settings |= {"lake": str(lake.path), "workers": 1}
        if flow is monitor:
            return monitor(settings | {"allow_list": str(sites)})[0]
        return crawl([site.url], settings)

    assert run(delay=1, max_time=0.5).state == "paused"
    assert ", 0 queued" not in caplog.text
    state = flow_run_into(lake)["state"]
    assert (state["type"], state["name"]) == ("COMPLETED", "PausedAtMaxTime")
    assert "run the same command or deployment to resume" in state["message"]
    assert (run(delay=0).state, flow_run_into(lake)["state_name"]) == ("finished", "Completed")
