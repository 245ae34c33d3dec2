"""Proxies, certificate authorities, secrets and the guard, as the flow decides them."""

import os
import pickle
import socket
import ssl
from contextlib import closing

import pytest
import requests
import trustme

import linklake
from linklake import UsageError
from linklake.credentials import Credentials
from linklake.fetch.http.access import Access
from linklake.fetch.http.certificates import VARIABLES
from linklake.fetch.http.client import Client, HttpRequest
from linklake.inputs.seeds import read_seeds
from linklake.settings import Settings
from support.web import page

URLS = [
    "http://a.test/", "https://a.test/", "http://www.a.test/", "http://nota.test/", "http://a.test:81/",
    "http://10.1.2.3/", "https://10.2.0.1:8443/", "http://[::1]/", "http://localhost:8000/",
]  # fmt: skip
BOTH = {"HTTP_PROXY": "http://127.0.0.1:1/", "HTTPS_PROXY": "http://127.0.0.1:2/"}


@pytest.fixture
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name in VARIABLES]:
        monkeypatch.delenv(name)
    return lambda **variables: [monkeypatch.setenv(name, str(value)) for name, value in variables.items()]


def access_for(*seeds, proxy=None, **settings):
    """As it reaches a fetcher."""
    credentials = Credentials.from_environment()
    credentials.update(Credentials("X-Key: k", proxy))
    urls = read_seeds(seeds, credentials.logins) if seeds else []
    return pickle.loads(pickle.dumps(Access.for_seeds(urls, Settings(**settings), credentials)))


def get(url, access):
    with closing(Client(Settings(), access)) as client:
        return client.get(HttpRequest(url, 999, lambda _: True))


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"HTTP_PROXY": "http://127.0.0.1:1/"},
        {"https_proxy": "http://127.0.0.1:1/", "ALL_PROXY": "http://127.0.0.1:3/"},
        BOTH | {"http_proxy": "http://127.0.0.1:3/", "ALL_PROXY": "socks5://127.0.0.1:4"},
        *(
            BOTH | {"NO_PROXY": exempt}
            for exempt in ["*", "a.test", ".A.test, localhost", "a.test:81", "10.1.0.0/16,::1", "10.2.0.1,,", "test"]
        ),
    ],
)
def test_the_proxy_is_the_one_that_requests_would_take(environment, variables):
    environment(**variables)
    expected = [requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)) for url in URLS]
    assert list(map(access_for().proxies.for_url, URLS)) == expected


def test_the_flag_wins_over_all_proxy_variables(environment):
    environment(HTTP_PROXY="socks5://127.0.0.1:1", NO_PROXY="a.test")
    assert set(map(access_for(proxy="127.0.0.1:5").proxies.for_url, URLS)) == {"http://127.0.0.1:5/"}


def test_a_bad_variable_is_named_without_its_password(environment, tmp_path):
    environment(HTTPS_PROXY="socks5://me:SECRET@127.0.0.1:1")
    with pytest.raises(UsageError, match=r"\$HTTPS_PROXY 'socks5://127"):
        access_for()
    (tmp_path / "empty").touch()
    for name in ("missing", "empty"):
        environment(HTTPS_PROXY="", SSL_CERT_FILE=tmp_path / name)
        with pytest.raises(UsageError, match=rf"\$SSL_CERT_FILE .*{name} holds no certificate"):
            access_for()


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "PREFECT_API_SSL_CERT_FILE"])
@pytest.mark.parametrize("file", ["missing", "empty", "text", "."])
def test_a_bad_file_of_certificates_is_named_though_the_crawl_trusts_another(environment, tmp_path, name, file):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("no certificate")
    environment(**{"REQUESTS_CA_BUNDLE": requests.certs.where(), name: tmp_path / file})
    with pytest.raises(UsageError, match=rf"^\${name} \S+ holds no certificate"):
        linklake.crawl("http://127.0.0.1:9/", lake=tmp_path / "lake")


def test_a_key_log_that_cannot_be_written_is_named(environment, tmp_path):
    environment(SSLKEYLOGFILE=tmp_path / "missing" / "keys")
    with pytest.raises(UsageError, match=r"^\$SSLKEYLOGFILE"):
        linklake.crawl("http://127.0.0.1:9/", lake=tmp_path / "lake")


def test_a_host_that_skips_the_proxy_is_still_guarded(environment, web):
    direct, named = web.site({"/": page()}), web.site({"/": page()}, name="a.test")
    environment(HTTP_PROXY=web.proxy, NO_PROXY="127.0.0.0/8")
    assert get(direct.url, access_for(named.url)).private
    assert not direct.hits
    assert [get(site.url, access_for(named.url, direct.url)).status for site in (direct, named)] == [200, 200]


@pytest.mark.parametrize("name", VARIABLES)
def test_the_authorities_of_the_flow_count_unless_the_flag_names_others(environment, web, tmp_path, name):
    authority, bundle, other = trustme.CA(), tmp_path / "ca.pem", tmp_path / "other.pem"
    bundle.write_bytes("# Főtanúsítvány\n".encode() + authority.cert_pem.bytes())
    trustme.CA().cert_pem.write_to_path(other)
    authority.issue_cert("127.0.0.1").configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    site = web.site({"/": page()}, host="127.0.0.1", tls=context)
    environment(**{"SSL_CERT_FILE": other} | {name: bundle})
    by_variable, by_flag = access_for(site.url), access_for(site.url, ca_bundle=other)
    bundle.unlink()  # as on a Dask worker
    assert get(site.url, by_variable).status == 200
    assert get(site.url, by_flag).error.startswith("tls: bad certificate")


@pytest.mark.parametrize(
    ("seed", "receivers"),
    [
        ("https://{}", {"https://{}"}),
        ("http://{}", {"http://{}", "https://{}"}),
        ("http://{}:8080", {"http://{}:8080"}),
        ("https://{}:8080", {"https://{}:8080"}),
    ],
)
@pytest.mark.parametrize("host", ["a.test", "[::1]"])
def test_secrets_belong_to_the_origin_of_a_seed(seed, receivers, host):
    access = access_for(seed.format(f"me:pw@{host}"), allow_private=True)
    for origin in ["http://{}", "https://{}", "http://{}:8080", "https://{}:8080", "http://{}:443", "https://w.a.test"]:
        expected = {"Authorization", "X-Key"} if origin in receivers else set()
        assert set(access.secret_headers(origin.format(host) + "/x")) == expected, origin


@pytest.mark.parametrize(
    ("initiator", "expected"),
    [
        ("https://api.a.test/", {"Authorization", "X-Key"}),
        ("https://www.a.test/", {"X-Key"}),
        ("https://users.a.test/", set()),
        ("https://b.test/", set()),
        ("", set()),
    ],
)
def test_a_script_uses_only_the_secrets_of_its_own_origin_and_site(initiator, expected):
    access = access_for("https://me:pw@api.a.test", "www.a.test", "b.test", allow_private=True)
    assert set(access.secret_headers("https://api.a.test/x", initiator)) == expected


@pytest.mark.parametrize(
    ("seeds", "listed", "opened"),
    [
        ("shop.example", "", ""),
        ("wiki.corp 10.0.0.1", "", "wiki.corp docs.corp 10.0.0.1 10.0.0.2 shop.example in.shop.example"),
        ("wiki.corp 10.0.0.1 shop.example", "", "wiki.corp 10.0.0.1"),
        ("wiki.corp shop.example", "docs.corp shop.example", "wiki.corp docs.corp"),
        ("shop.example", "10.0.0.2 shop.example", "10.0.0.2"),
    ],
)
def test_private_addresses_are_open_to_private_seeds_and_the_list(
    environment, monkeypatch, tmp_path, seeds, listed, opened
):
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, _: [(0, 0, 0, "", ("10.0.0.9" if "corp" in host else "11.0.0.9", 0))]
    )
    (allow_list := tmp_path / "allow.txt").write_text(listed.replace(" ", "\n"))
    guard = access_for(*seeds.split(), allow_list=allow_list).guard
    hosts = ["wiki.corp", "docs.corp", "10.0.0.1", "10.0.0.2", "shop.example", "in.shop.example"]
    assert [host for host in hosts if not guard.applies_to(f"http://{host}/")] == opened.split()
