"""One request against a server that misbehaves."""

import gzip
import ssl
import tracemalloc
import zlib

import brotli
import pytest
import trustme
from urllib3.response import zstd

from linklake.credentials import Credentials
from linklake.fetch.http.access import Access
from linklake.fetch.http.client import Client, HttpRequest
from linklake.settings import Settings
from support.processes import free_port
from support.web import HTML, Reply, page, raw, redirect

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def get(url, proxy=None, guarded=False, max_size=100_000, **settings):
    settings = Settings(**{"timeout": 20, "allow_private": not guarded} | settings)
    client = Client(settings, Access.for_seeds([], settings, Credentials(proxy=proxy)))
    try:
        return client.get(HttpRequest(url, max_size, wanted=lambda media_type: media_type == "text/html"))
    finally:
        client.close()


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize(
    ("route", "status"),
    [
        (raw(OK, every=0.05, forever=b"X-Drip: 1\r\n"), None),
        (raw(b"HTTP/1.1 2", every=0.05, forever=b"0"), None),
        (raw(b"", every=0.05, forever=b"HTTP/1.1 102 Processing\r\n\r\n"), None),
        (raw(OK + b"\r\n<p>", every=0.05, forever=b"x"), 200),
        (raw(OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n", every=0.05, forever=b"1\r\nx\r\n"), 200),
    ],
)
def test_the_deadline_covers_the_whole_request(web, route, status, proxied):
    site = web.site({"/": route}, name="drip.test" if proxied else None)
    reply = get(site.url, web.proxy if proxied else None, timeout=0.7)
    assert (reply.status, reply.error) == (status, "timeout: not done within 0.7 s")
    assert status is None or (reply.truncated and reply.body.startswith(b"<p>"))


CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=4),
    "zstd": zstd.compress,
}


@pytest.mark.parametrize("coding", CODINGS)
def test_codings_are_offered_and_undone_and_a_bomb_is_cut_in_bounded_memory(web, coding):
    headers = HTML | {"Content-Encoding": coding}
    site = web.site(
        {
            path: Reply(CODINGS[coding](body), headers=headers)
            for path, body in {"/": b"<p>", "/bomb": bytes(60_000_000)}.items()
        }
    )
    assert get(site.url).body == b"<p>"
    assert coding in site.hits[0].headers["accept-encoding"]
    tracemalloc.start()
    reply = get(site / "bomb")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(reply.body), reply.truncated, "size limit" in reply.error) == (100_000, True, True)
    assert peak < 10_000_000


def test_an_endless_body_is_cut_and_an_unwanted_one_is_not_read(web):
    site = web.site({
        "/": raw(OK + b"\r\n", forever=b"x" * 9999),
        "/video": raw(b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n", every=0.1, forever=b"x"),
        "/moved": raw(b"HTTP/1.1 302 -\r\nLocation: /\r\nContent-Type: text/html\r\n\r\n", every=0.1, forever=b"x"),
    })  # fmt: skip
    assert get(site.url).error.startswith("too large")
    assert [(reply.body, reply.error) for reply in (get(site / "video"), get(site / "moved"))] == [(None, None)] * 2


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" + OK,
        OK + b"X-Tag: v\r\n" * 500,
        b"HTTP/1.0 200\nno colon here\nBad Name: 1\nX-Folded: a\n b\nContent-Type:TEXT/HTML\n",
        OK + b"Content-Length: 3\r\nContent-Length: 3\r\n",
        OK + b"Content-Length: many\r\nContent-Type: text/html\r\n",
        OK + b"Content-Encoding: none\r\nX-Name: \xff\xfe\r\n",
    ],
    ids=range(6),
)
def test_odd_heads_are_ordinary_pages(web, head):
    reply = get(web.site({"/": raw(head + b"\r\n<p>")}).url)
    assert (reply.status, reply.body, reply.error) == (200, b"<p>", None)


@pytest.mark.parametrize(
    ("route", "error"),
    [
        (raw(), "connection"),
        (raw(b"SSH-2.0-OpenSSH\r\n"), "connection"),
        (raw(OK, forever=b"X-Tag: v\r\n" * 99), "connection: the headers pass the limit"),
        (raw(OK + b"Content-Encoding: gzip\r\n\r\nplain"), "encoding"),
        (raw(OK + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"), "incomplete"),
    ],
)
def test_broken_answers_are_errors(web, route, error):
    assert get(web.site({"/": route}).url).error.startswith(error)


def test_what_arrived_of_a_short_body_is_kept(web):
    reply = get(web.site({"/": raw(OK + b"Content-Length: 999\r\n\r\n<p>")}).url)
    assert (reply.body, reply.truncated, reply.error[:10]) == (b"<p>", True, "incomplete")


def test_hosts_that_cannot_be_reached_are_errors():
    assert get(f"http://127.0.0.1:{free_port()}/").error == "connection: Connection refused"
    assert get(f"http://{'a' * 64}.localhost/").error.startswith("connection")  # refused before any look-up


@pytest.mark.parametrize("target", ["/100%/a%20b", "/a?", "/%7e%2f?a[]=|^{}`", "//double", "/a;b=c?d=e+f&&"])
def test_a_url_goes_out_as_it_was_linked(web, target):
    direct, named = web.site(), web.site(name="a.test")
    get(direct.origin + target)
    get(named.origin + target, web.proxy)
    assert direct.requested == named.requested == [target]


@pytest.mark.parametrize(
    ("location", "expected"), [("/café", "/caf%E9"), ("/cafÃ©", "/caf%C3%A9"), ("http://[", "http://[")]
)
def test_a_location_is_taken_as_bytes(web, location, expected):
    assert get(web.site({"/": redirect(location)}).url).location == expected


def test_a_fetcher_reads_neither_netrc_nor_its_own_proxy_variables(web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", web.proxy)
    site = web.site({"/": page()})
    assert get(site.url).status == 200
    assert "authorization" not in site.hits[0].headers


def test_certificates_are_checked(web, tmp_path):
    authority, bundle = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(bundle)
    sites = {}
    for name in ("127.0.0.1", "other.test"):
        authority.issue_cert(name).configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        sites[name] = web.site(
            {"/": page(), "/drip": raw(OK, every=0.05, forever=b"X: 1\r\n")}, host="127.0.0.1", tls=context
        )
    assert get(sites["127.0.0.1"].url, ca_bundle=bundle).status == 200
    assert get(sites["127.0.0.1"] / "drip", ca_bundle=bundle, timeout=0.5).error.startswith("timeout")
    for reply in (get(sites["127.0.0.1"].url), get(sites["other.test"].url, ca_bundle=bundle)):
        assert (reply.error[:20], reply.transient) == ("tls: bad certificate", False)


def test_the_guard_checks_the_resolved_address_or_behind_a_proxy_the_literal_one(web):
    site, named = web.site({"/": page()}, host="127.0.0.1"), web.site({"/": page()}, name="a.test")
    assert get(site.url.replace("127.0.0.1", "localhost"), guarded=True).private
    assert get(site.url, web.proxy, guarded=True).private
    assert get(named.url, web.proxy, guarded=True).status == 200
    assert web.sites == [site, named]
    assert not site.hits


def test_names_of_no_coding_are_passed_over(web):
    packed = gzip.compress(b"<p>")
    bodies = {"gzip, identity": packed, "UTF-8,GZIP": packed, "gzip,": packed, "none, identity": b"<p>"}
    site = web.site()
    for coding, body in bodies.items():
        site["/"] = Reply(body, headers=HTML | {"Content-Encoding": coding})
        reply = get(site.url)
        assert (reply.body, reply.error, reply.headers["content-encoding"]) == (b"<p>", None, coding)
