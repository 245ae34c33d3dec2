"""Cancelling a run in Prefect, at any moment."""

import json
import os
import signal
import subprocess
import threading
import time

import duckdb
import pytest
from prefect.exceptions import TerminationSignal

import linklake
from linklake.workers.pool import in_background
from support.processes import alive, background, descendants, prefect_api, until
from support.web import page

ENDLESS_QUERY = "select count(*) from range(1000000000000) where hash(range) = 0"


def run_into(lake):
    runs = prefect_api("/flow_runs/filter", sort="START_TIME_DESC")
    return next(run for run in runs if str(lake.path) in json.dumps(run["parameters"]))


def cancel(lake):
    """As the UI's button does."""
    prefect_api(f"/flow_runs/{run_into(lake)['id']}/set_state", state={"type": "CANCELLING"})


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
    assert run_into(lake)["state_type"] == "CANCELLED"
    assert lake.sql("select state, stop_reason from crawls") == [("paused", "interrupted")]
    site["/2"] = page()
    assert lake.crawl(site).sql("select count(*) from pages") == [(4,)]


@pytest.mark.parametrize(
    ("stage", "work", "on_main_thread", "state"),
    [
        ("linklake.crawling.publishing._write_pages", query, True, "paused"),
        ("linklake.sites.profiler.Profiler.profile", loop, False, "finished"),
        ("linklake.analysis.ranks.rank_lake", loop, True, "finished"),
    ],
)
def test_a_cancel_ends_a_stage_on_the_flows_own_thread(web, lake, monkeypatch, stage, work, on_main_thread, state):
    calls = []
    monkeypatch.setattr(stage, lambda *_: (calls.append(stage), cancel(lake), work(), calls.append("end")))
    site = web.site().tree(2)
    with pytest.raises(linklake.CrawlError, match="cancelled"):
        lake.crawl(site) if on_main_thread else in_background(lake.crawl, site).result()
    assert calls == [stage]
    assert run_into(lake)["state_type"] == "CANCELLED"
    assert lake.column("select state from crawls") == [state]


@pytest.fixture
def signals_are_caught():
    """Prefect passes SIGTERM on once the run has ended, and a shell's background job ignores SIGINT."""
    handlers = {signal.SIGTERM: lambda *_: None, signal.SIGINT: signal.default_int_handler}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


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
