"""A password that is given to a flow itself leaves Prefect's record, and no retry crawls without it."""

import json
from pkgutil import resolve_name

import pytest
from prefect import get_client
from prefect.blocks.system import Secret
from prefect.exceptions import ParameterTypeError
from prefect.flow_engine import run_flow
from prefect.states import Pending

from linklake import UsageError
from linklake.flows.crawl import crawl
from support.processes import belonging_to, prefect_api
from support.web import page

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fork_workers")]
SENT = "Basic YW5uOmh1bnRlcjI="


@pytest.fixture
def site(web):
    site = web.site({"/": page()})
    site.with_password, site.hidden = (site.url.replace("//", f"//{login}@") for login in ("ann:hunter2", "***"))
    return site


@pytest.fixture
def settings(lake):
    return {"lake": str(lake.path), "delay": 0, "workers": 1, "ranks": False}


@pytest.fixture
def client(prefect):
    with get_client(sync_client=True) as client:
        yield client


def stored(run):
    return prefect_api("/flow_runs/filter", flow_runs={"id": {"any_": [str(run.id)]}})[0]


def retry(client, run):
    """As a worker does, from what is stored."""
    client.set_flow_run_state(run.id, Pending(), force=True)
    return run_flow(crawl, client.read_flow_run(run.id))


@pytest.mark.parametrize("name", ["crawl", "discover", "save", "urls"])
def test_the_password_is_gone_before_the_first_request(name, site, settings, client, tmp_path, caplog):
    own = {
        "discover": {"tld": "rw", "out": str(tmp_path / "sites.json")},
        "save": {"max_pages": 1, "folder": str(tmp_path / "pages")},
        "urls": {"out": str(tmp_path / "lists")},
    }
    flow, seen = resolve_name(f"linklake.flows.{name}:{name}"), []
    parameters = {"seeds": [site.with_password], "settings": settings} | own.get(name, {})
    run = client.create_flow_run(flow, parameters=parameters)
    site["/robots.txt"] = lambda hit: seen.append(stored(run)["parameters"]) or site.default
    run_flow(flow, run)
    assert seen == [parameters | {"seeds": [site.hidden]}]
    assert {hit.headers["authorization"] for hit in site.hits} == {SENT}
    records = [stored(run), *(belonging_to(stored(run), kind) for kind in ("task_runs", "logs", "artifacts"))]
    assert "hunter2" not in json.dumps(records) + caplog.text


@pytest.mark.parametrize(
    ("seeds", "more"),
    [
        (["http://ann:hunter2@127.0.0.1:9/"], {"max_depth": "deep"}),
        ("http://ann:hunter2@127.0.0.1:9/", {}),
        ([" HTTP://ann:hunter2@127.0.0.1:9/", "ann:hunter2@127.0.0.1:9", "http://ann:a/hunter2@127.0.0.1:9"], {}),
        (["http://127.0.0.1:9/"], {"proxy": "http://ann:hunter2@127.0.0.1:9"}),
        (["http://127.0.0.1:9/"], {"header": "X-Key: hunter2"}),
        (["http://127.0.0.1:9/"], {"proxy": "http://ann:a/hunter2@127.0.0.1:9"}),
        (["http://127.0.0.1:9/"], {"login": ["http://ann:hunter2@127.0.0.1:9"], "headers": "X-Key: hunter2"}),
    ],
)
def test_a_run_that_is_refused_keeps_no_password(seeds, more, settings, client, caplog):
    run = client.create_flow_run(crawl, parameters={"seeds": seeds, "settings": settings | more})
    for _ in range(2):
        with pytest.raises((UsageError, ParameterTypeError)):
            retry(client, run)
        assert "hunter2" not in json.dumps(stored(run)) + caplog.text


def test_a_retry_in_the_same_process_still_has_the_password(site, settings):
    site["/robots.txt"] = lambda hit: site.default if len(site.hits) > 1 else iter(())
    crawl.with_options(retries=1)([site.with_password], settings | {"retries": 0, "patience": 0, "restart": True})
    assert (site.hits[-1].path, site.hits[-1].headers["authorization"]) == ("/", SENT)


def test_a_later_retry_needs_the_login_from_a_block(site, settings, client):
    Secret(value={}).save("retry-login", overwrite=True)
    parameters = {"seeds": [site.with_password], "settings": settings | {"secret_block": "retry-login"}}
    run_flow(crawl, run := client.create_flow_run(crawl, parameters=parameters))
    site.hits.clear()
    with pytest.raises(UsageError, match=r"was removed.*Secret block"):
        retry(client, run)
    assert site.hits == []
    Secret(value={"login": [site.with_password]}).save("retry-login", overwrite=True)
    retry(client, run)
    assert {hit.headers["authorization"] for hit in site.hits} == {SENT}


def test_a_retry_takes_the_password_from_its_deployment(site, settings, client, caplog):
    parameters = {"seeds": [site.with_password], "settings": settings}
    deployment = client.create_deployment(client.create_flow(crawl), "with-password", parameters=parameters)
    run = client.create_flow_run_from_deployment(deployment)
    for _ in range(2):
        retry(client, run)
        assert stored(run)["parameters"]["seeds"] == [site.hidden]
    assert [hit.headers["authorization"] for hit in site.hits if hit.path == "/"] == [SENT] * 2
    assert "the deployment keeps a password" in caplog.text
