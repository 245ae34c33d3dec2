"""Where we do not go, and what we do not tell. All of it on loopback."""

import base64
import json

import pytest

import linklake
from support.processes import belonging_to, cli, flow_run_into
from support.web import page, redirect


@pytest.fixture
def lured(web):
    """A site with a public name, which links and redirects to a private address."""
    inner = web.site({"/": page()}, name="127.0.0.9")
    outer = web.site({"/": page(inner / "link", "/hop"), "/hop": redirect(inner / "hop")}, name="outer.example")
    return outer, inner


def test_links_and_redirects_to_private_addresses_are_not_requested(web, lake, lured):
    outer, inner = lured
    by_seed = web.site({"/": redirect(inner.url)}, name="moved.example")
    by_robots = web.site({"/robots.txt": redirect(inner / "robots.txt")}, name="robots.example")
    lake.crawl(outer, by_seed, by_robots, scope="any", proxy=web.proxy)
    assert not inner.hits
    assert lake.states(inner) == dict.fromkeys(["/", "/link", "/hop"], "private_address")


def test_the_guard_can_be_turned_off(web, lake, lured):
    outer, inner = lured
    lake.crawl(outer, scope="any", proxy=web.proxy, allow_private=True)
    assert sorted(inner.pages_requested) == ["/hop", "/link"]


def test_a_private_seed_among_public_ones_opens_only_its_own_host(web, lake, lured):
    outer, inner = lured
    own = web.site({"/": page("/next", inner / "other")}, name="127.0.0.10")
    lake.crawl(outer, own, scope="any", proxy=web.proxy)
    assert own.pages_requested == ["/", "/next"]
    assert not inner.hits


def test_the_proxy_variables_count_without_a_flag(web, lake):
    direct = web.site({"/": page()})
    named = web.site({"/": page()}, name="home.example")
    variables = {"http_proxy": web.proxy, "no_proxy": "127.0.0.0/8,127.0.0.1"}
    cli("crawl", named.url, direct.url, "--delay", 0, "--lake", lake.path, env=variables)
    assert named.pages_requested == direct.pages_requested == ["/"]


def test_secrets_reach_their_own_host_and_nothing_else(web, lake):
    other = web.site({"/": page()}, name="other.example")
    home = web.site({"/": page("/away", "http://u:SECRET4@other.example/x")}, name="home.example")
    home["/away"] = redirect("http://u:SECRET5@other.example/", Set_Cookie="id=SECRET6")
    moved = web.site({"/": redirect(other / "y")}, name="moved.example")
    result = cli(
        *["crawl", "http://me:SECRET1@home.example/", moved.url, "--scope", "any", "--delay", 0, "--lake", lake.path],
        *["--header", "X-Key: SECRET2", "--proxy", web.proxy.replace("//", "//me:SECRET3@")],
        env={"LINKLAKE_HEADERS": "Cookie: a=SECRET7"},
    )
    sent = home.hits[-1].headers
    assert (sent["x-key"], sent["cookie"]) == ("SECRET2", "a=SECRET7")
    assert base64.b64decode(sent["authorization"].split()[1]) == b"me:SECRET1"
    assert base64.b64decode(sent["proxy-authorization"].split()[1]) == b"me:SECRET3"
    assert len(other.pages_requested) == 3
    assert all(not {"x-key", "cookie", "authorization"} & set(hit.headers) for hit in other.hits)

    # A link's text and a body are the page's own words, and are kept as served.
    stored = [
        lake.sql(f"from {table}") for table in ("crawls", "pages", "urls", "(select * exclude (text) from links)")
    ]
    files = [path.read_text() for path in lake.path.rglob("*.json")]
    on_server = [run := flow_run_into(lake), belonging_to(run, "logs"), belonging_to(run, "artifacts")]
    assert all(str(lake.path) in json.dumps(each) for each in on_server)
    assert "SECRET" not in repr([result, stored, files, on_server]).replace(repr(result.args), "")


def test_a_deployment_takes_secrets_from_a_block_and_not_as_parameters(web, lake):
    from prefect.blocks.system import Secret

    from linklake.flows.crawl import crawl

    site = web.site({"/": page()}, name="home.example")
    Secret(value={"header": ["X-Key: hidden"], "proxy": web.proxy}).save("crawl-keys", overwrite=True)
    crawl([site.url], {"lake": str(lake.path), "secret_block": "crawl-keys", "delay": 0, "workers": 1})
    assert site.hits[-1].headers["x-key"] == "hidden"
    with pytest.raises(linklake.UsageError, match="Secret block"):
        crawl([site.url], {"lake": str(lake.path), "proxy": "http://me:pw@127.0.0.1:1"})


def test_text_cannot_break_out_of_an_artifacts_code_block():
    from linklake.runtime.artifacts import as_code

    assert as_code(["a\n```\n<b>\x1b[x](y)", "b"]).splitlines() == ["    a ``` <b> [x](y)", "    b"]
