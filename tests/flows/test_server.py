"""A crawl and its Prefect server: one that goes away, the embedded one, and a proxy in between."""

import asyncio
import contextlib
import json
import os
import sqlite3
import time
from importlib.metadata import version
from urllib.parse import urlsplit

import pytest
from cryptography.fernet import Fernet
from prefect import get_client, suspend_flow_run
from prefect.events.worker import EventsWorker
from prefect.exceptions import Pause
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.states import Pending

from linklake.flows.crawl import crawl
from linklake.runtime.server.calling import bypass_proxy
from linklake.runtime.server.process import make_tables
from support.lakes import Crawled
from support.processes import belonging_to, cli, flow_run_into, free_port, prefect_api, start, until
from support.relay import Relay
from support.web import page, plain


@pytest.fixture
def relay(prefect):
    with Relay(urlsplit(os.environ["PREFECT_API_URL"]).port) as relay:
        yield relay


def start_through(relay, site, lake, **env):
    env["PREFECT_API_URL"] = f"http://127.0.0.1:{relay.port}/api"
    return start("crawl", site.url, "--delay", 0, "--lake", lake.path, env=env)


def ends_well(process):
    """Returns the number of warnings."""
    stdout, stderr = process.communicate(timeout=120)
    assert (process.returncode, "Fetched" in stdout) == (0, True), stderr
    assert all(line[:2].isdigit() for line in stderr.splitlines()), stderr  # only lines of our own
    return stderr.count("Warning: the Prefect server")


def recorded(lake):
    """The run's state, the keys of its artifacts, and its number of "Level" lines."""
    run = flow_run_into(lake)
    artifacts, logs = belonging_to(run, "artifacts"), belonging_to(run, "logs")
    levels = sum(line["message"].startswith("Level ") for line in logs)
    return run["state_type"], sorted(artifact["key"] for artifact in artifacts), levels


def test_a_crawl_outlives_a_server_that_never_returns(web, lake, relay):
    site = web.site().tree(13)
    site["/robots.txt"] = lambda hit: relay.cut() or plain("")
    with start_through(relay, site, lake) as process:
        assert ends_well(process) == 1
    assert lake.sql("select state, (select count(*) from pages) from crawls") == [("finished", 13)]


def test_a_program_gets_its_summary_and_ends_though_the_server_is_gone(web, lake, relay):
    site = web.site().tree(4)
    site["/1"] = lambda hit: time.sleep(3) or relay.cut() or page(latency=3)
    program = f"import linklake; print(linklake.crawl({site.url!r}, lake={str(lake.path)!r}, delay=0))"
    began = time.monotonic()
    done = cli("-c", program, program="python", env={"PREFECT_API_URL": f"http://127.0.0.1:{relay.port}/api"})
    assert ("Fetched 4 pages" in done.stdout, time.monotonic() - began < 90) == (True, True)


def test_a_crawl_outlives_a_server_that_goes_as_the_run_ends(web, lake, relay):
    relay.cut_at = b'"COMPLETED"'
    with start_through(relay, web.site().tree(2), lake, PREFECT_CLIENT_MAX_RETRIES="0") as process:
        stdout, stderr = process.communicate(timeout=120)
    assert (process.returncode, "Fetched 2 pages" in stdout, "does not answer" in stderr) == (0, True, True)
    assert lake.column("select state from crawls") == ["finished"]


def test_a_run_completes_if_only_its_events_cannot_be_sent(web, lake, relay):
    relay.drop_at = b"GET /api/events/in"
    with start_through(relay, web.site({"/": page()}), lake) as process:
        assert "Fetched 1 page" in process.communicate(timeout=120)[0]
    assert (process.returncode, recorded(lake)[0]) == (0, "COMPLETED")


def test_a_server_that_returns_gets_what_it_missed(web, lake, relay):
    site = web.site().tree(2)
    site["/robots.txt"] = lambda hit: relay.cut() or plain("")
    site["/1"] = lambda hit: until(lambda: not relay.is_cut) and page()
    with start_through(relay, site, lake) as process:
        assert any("Warning" in line for line in process.stderr)
        relay.restore()
        assert "Warning" not in process.stderr.read()
        assert process.wait(120) == 0
    assert recorded(lake) == ("COMPLETED", ["crawl-progress", "crawl-summary"], 2)


def test_a_429_is_waited_out_and_loses_nothing(web, lake, relay):
    site, asked = web.site().tree(2), []

    def refuse(request):
        if site.hits and request.startswith((b"GET /api/flow_runs/", b"POST /api/artifacts")):
            asked.append(time.monotonic())
            return len(asked) <= 2 and answer(429, "Retry-After: 5")
        return None

    relay.refuse = refuse
    with start_through(relay, site, lake) as process:
        assert ends_well(process) == 0
    assert min(asked[1] - asked[0], asked[2] - asked[1]) >= 5
    assert recorded(lake) == ("COMPLETED", ["crawl-progress", "crawl-summary"], 2)


def answer(status, header="Server: relay"):
    return f"HTTP/1.1 {status} No\r\n{header}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()


def deployed_run(site, lake, **deployment):
    """As a worker has it when it starts the run's process."""
    flow = prefect_api("/flows/", name="crawl")
    deployment |= {"name": lake.path.parent.name, "flow_id": flow["id"], "entrypoint": "linklake.flows.crawl.crawl"}
    parameters = {"seeds": [site.url], "settings": {"lake": str(lake.path), "delay": 0}}
    path = f"/deployments/{prefect_api('/deployments/', **deployment)['id']}/create_flow_run"
    run = prefect_api(path, parameters=parameters)["id"]
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(run, Pending())
        return client.read_flow_run(run)


def test_a_run_goes_on_without_its_concurrency_lease(web, lake, relay, caplog):
    site = web.site({"/": lambda hit: until(lambda: "lease renewal failed" in caplog.text) and page(latency=1)})
    relay.refuse = lambda request: b"/renew " in request and until(lambda: site.hits) and answer(410)
    run = deployed_run(site, lake, concurrency_limit=1)
    with temporary_settings({PREFECT_API_URL: f"http://127.0.0.1:{relay.port}/api"}):
        run_flow(crawl, run, run.parameters)
    for sender in (APILogWorker, EventsWorker):
        sender.drain_all()  # while the relay is there
    assert (recorded(lake)[0], lake.column("select state from crawls")) == ("COMPLETED", ["finished"])


def test_a_suspended_run_ends_and_stays_suspended(web, lake):
    site = web.site({"/": lambda hit: suspend_flow_run(flow_run_id=run.id) or page(latency=30)})
    run = deployed_run(site, lake)
    with pytest.raises(Pause):
        run_flow(crawl, run, run.parameters)
    assert (recorded(lake)[0], lake.column("select state from crawls")) == ("PAUSED", ["paused"])


def test_a_secret_that_prefect_saved_is_read_from_its_database(prefect):
    from prefect.blocks.system import Secret

    from linklake.runtime.server.blocks import read_saved_secret

    Secret(value={"header": ["X-Key: hidden"]}).save("saved-keys", overwrite=True)
    assert asyncio.run(read_saved_secret("saved-keys")) == {"header": ["X-Key: hidden"]}
    with pytest.raises(ValueError, match="has no Secret block named 'missing'"):
        asyncio.run(read_saved_secret("missing"))


def save_secret(database, name, value):
    """As a Prefect of another version would, whose tables differ from those of ours."""
    key = Fernet.generate_key()
    token = Fernet(key).encrypt(json.dumps({"value": value}).encode())
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("create table block_type as select 1 as id, 'secret' as slug")
        connection.execute(
            "create table block_document as select 1 as block_type_id, ? as name, ? as data",
            [name, json.dumps(token.decode())],
        )
        connection.execute(
            "create table configuration as select 'ENCRYPTION_KEY' as key, ? as value",
            [json.dumps({"fernet_key": key.decode()})],
        )


def test_first_runs_at_once_pass_the_proxy_by_and_only_read_the_users_database(web, tmp_path):
    (home := tmp_path / "prefect home").mkdir()
    save_secret(database := home / "prefect.db", "keys", {"header": ["X-Key: hidden"]})
    before = database.read_bytes()
    env = {"PREFECT_API_URL": None, "PREFECT_HOME": str(home), "NO_PROXY": None, "no_proxy": None}
    env["XDG_CACHE_HOME"] = str(tmp_path)
    (kept := tmp_path / f"linklake/prefect-{version('prefect')}.db").parent.mkdir()
    kept.write_text("damaged, so that it is made again")
    env["http_proxy"] = env["HTTP_PROXY"] = f"http://127.0.0.1:{free_port()}"
    env["all_proxy"] = env["ALL_PROXY"] = f"socks5://127.0.0.1:{free_port()}"
    sites = [web.site({"/": page()}, name=f"{name}.example") for name in "ab"]
    flags = ["--proxy", web.proxy, "--delay", 0, "--secret-block", "keys"]
    runs = [start("crawl", site.url, *flags, "--lake", tmp_path / site.host, env=env) for site in sites]
    for site, run in zip(sites, runs, strict=True):
        stderr = run.communicate(timeout=240)[1]
        assert (run.returncode, "Prefect" in stderr) == (0, False), stderr
        assert site.hits[-1].headers["x-key"] == "hidden"
        assert Crawled(tmp_path / site.host).column("select url from pages") == [site.url]
    assert database.read_bytes() == before
    with contextlib.closing(sqlite3.connect(":memory:")) as copy:
        make_tables(copy, kept)
        assert copy.execute("select count(*) from flow_run").fetchall() == [(0,)]


@pytest.mark.parametrize(
    ("url", "before", "after"),
    [
        ("http://127.0.0.1:4200/api", "", "127.0.0.1:4200"),
        ("http://localhost:4200/api", "a.example", "a.example,localhost:4200"),
        ("http://[::1]:4200/api", "", "::1"),
        ("http://127.0.0.1:4200/api", "127.0.0.1:4200", "127.0.0.1:4200"),
        ("http://127.0.0.1:4200/api", "*", "*"),
        ("https://prefect.example/api", "a.example", "a.example"),
    ],
)
def test_only_a_server_on_this_machine_is_exempt_from_the_proxy(monkeypatch, url, before, after):
    for name, value in {"http_proxy": "http://proxy.example", "no_proxy": before, "NO_PROXY": before}.items():
        monkeypatch.setenv(name, value)
    bypass_proxy(url)
    assert os.environ["no_proxy"] == os.environ["NO_PROXY"] == after
