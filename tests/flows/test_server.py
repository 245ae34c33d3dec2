"""A crawl and its Prefect server: one that goes away, the embedded one, and a proxy in between."""

import asyncio
import contextlib
import json
import os
import sqlite3
from urllib.parse import urlsplit

import pytest
from cryptography.fernet import Fernet

from linklake.runtime.server import bypass_proxy
from support.lakes import Crawled
from support.processes import free_port, prefect_api, start, until
from support.relay import Relay
from support.web import page


@pytest.fixture
def relay(prefect):
    with Relay(urlsplit(os.environ["PREFECT_API_URL"]).port) as relay:
        yield relay


def start_through(relay, site, lake):
    env = {"PREFECT_API_URL": f"http://127.0.0.1:{relay.port}/api"}
    return start("crawl", site.url, "--delay", 0, "--lake", lake.path, env=env)


def ends_well_with_one_warning(process):
    stderr = process.communicate(timeout=120)[1]
    assert process.returncode == 0, stderr
    assert stderr.count("Warning: the Prefect server") == 1
    assert all(line[:2].isdigit() for line in stderr.splitlines()), stderr  # only lines of our own


@pytest.mark.parametrize(
    "moment", [b'"crawl-progress"', b'{"state":{"type":"COMPLETED"'], ids=["first call", "last call"]
)
def test_a_crawl_outlives_a_server_that_never_returns(web, lake, relay, moment):
    relay.cut_at = moment
    site = web.site().tree(13)
    with start_through(relay, site, lake) as process:
        ends_well_with_one_warning(process)
    assert lake.sql("select state, (select count(*) from pages) from crawls") == [("finished", 13)]


@pytest.mark.parametrize("moment", [b"GET /api/events/in", b"101 Switching Protocols"], ids=["request", "answer"])
def test_a_connection_that_only_the_sender_of_events_loses_gives_the_same_warning(web, lake, relay, moment):
    relay.drop_at = moment
    with start_through(relay, web.site({"/": page(latency=3)}), lake) as process:
        ends_well_with_one_warning(process)


def test_a_server_that_returns_gets_what_it_missed(web, lake, relay):
    site = web.site().tree(2)
    site["/1"] = lambda hit: until(lambda: not relay.is_cut) and page()
    relay.cut_at = b'"crawl-progress"'
    with start_through(relay, site, lake) as process:
        assert any("Warning" in line for line in process.stderr)
        relay.cut_at = None
        relay.restore()
        assert "Warning" not in process.stderr.read()
        assert process.wait(120) == 0
    runs = prefect_api("/flow_runs/filter", sort="START_TIME_DESC")
    run = next(run for run in runs if str(lake.path) in json.dumps(run["parameters"]))
    assert run["state_type"] == "COMPLETED"
    artifacts = prefect_api("/artifacts/filter", flow_runs={"id": {"any_": [run["id"]]}})
    assert sorted(artifact["key"] for artifact in artifacts) == ["crawl-progress", "crawl-summary"]


def test_a_secret_that_prefect_saved_is_read_from_its_database(prefect):
    from prefect.blocks.system import Secret

    from linklake.runtime.blocks import read_saved_secret

    Secret(value={"header": ["X-Key: hidden"]}).save("saved-keys", overwrite=True)
    assert asyncio.run(read_saved_secret("saved-keys")) == {"header": ["X-Key: hidden"]}
    with pytest.raises(ValueError, match="missing"):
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
