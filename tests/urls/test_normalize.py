import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.urls.domains import split_host
from linklake.urls.normalize import host_of, normalize
from linklake.urls.parameters import Parameters
from support.shared import public

TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("HTTP://Bücher.Test:80/a/../b#c", "http://xn--bcher-kva.test/b"),
        ("http://me:secret@a.test/@x", "http://a.test/@x"),
        ("\\\\b.test\\c", "http://b.test/c"),
        (" /a\n/b c ", "http://a.test/a/b%20c"),
        ("?z=1&a&utm_source=x&a=+%2f&gclid=1&FBCLID=2", "http://a.test/?z=1&a&a=+%2F"),
        ("/caf%c3%A9%2/%zab%%aFe?%0a", "http://a.test/caf%C3%A9%2/%zab%%AFe?%0A"),
        ("/p?", "http://a.test/p?"),
        ("/p?utm_medium=x", "http://a.test/p"),
        ("/p?&utm_medium=x&", "http://a.test/p"),
        ("/p;jsessionid=A1.node?x=1&PHPSESSID=abc", "http://a.test/p?x=1"),
        ("/(S(lit3py55t21z5v55vlm25s55))/p.aspx", "http://a.test/p.aspx"),
        (f"/p?sid={TOKEN}&t=5", "http://a.test/p?t=5"),
        (f"/p?sid=12&session=spring&id={TOKEN}", f"http://a.test/p?sid=12&session=spring&id={TOKEN}"),
        ("/a/..;jsessionid=1/b", "http://a.test/b"),
        ("javascript:void(0)", None),
        ("http://[broken/", None),
        ("/\ud800", None),
    ],
)
def test_normal_form(href, expected):
    assert normalize(href, "http://a.test/") == expected


def test_session_ids_can_be_kept():
    assert (
        normalize(f"http://a.test/?sid={TOKEN}&utm_x=1", parameters=Parameters(keeps_session_ids=True))
        == f"http://a.test/?sid={TOKEN}"
    )


@pytest.mark.parametrize(
    ("encoding", "query"),
    [("utf-8", "%C3%A9%E2%98%83"), ("utf-16-le", "%C3%A9%E2%98%83"), ("cp1252", "%E9%26%239731%3B")],
)
def test_a_query_is_in_the_pages_encoding_and_a_path_in_utf8(encoding, query):
    assert normalize("/é?é☃", "http://a.test/", encoding) == f"http://a.test/%C3%A9?{query}"


PIECES = [*"/.?&#;=@:% \\()é\t", "..", "%2e", "http://", "a.b", "utm_a", "sid=", TOKEN, ";jsessionid=", f"(S({TOKEN}))"]


@settings(max_examples=2000, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_normalizing_twice_changes_nothing(href):
    if url := normalize(href, "http://a.test/b/"):
        assert normalize(url) == url
        assert host_of(url)


@pytest.mark.parametrize(
    ("host", "domain", "suffix"),
    [
        ("www.shop.co.rw", "shop.co.rw", "co.rw"),
        ("me.github.io", "me.github.io", "github.io"),
        ("www.shop.test", "shop.test", "test"),
        ("co.uk", "co.uk", "co.uk"),
        ("127.0.0.1", "127.0.0.1", None),
        ("localhost", "localhost", None),
        ("[::1]", "[::1]", None),
    ],
)
def test_domains(host, domain, suffix):
    assert split_host(host) == (domain, suffix)


def test_the_web_platform_tests_differ_only_in_logins_and_the_case_of_escapes():
    cases = [case for case in json.loads(public("wpt/urltestdata.json").read_text()) if isinstance(case, dict)]
    logins = escapes = 0
    for case in cases:
        expected = case["href"].partition("#")[0] if case.get("protocol") in ("http:", "https:") else None
        if expected and (case["username"] or case["password"]):
            expected = f"{case['protocol']}//{expected.partition('@')[2]}"
            logins += 1
        if expected and expected != (upper := re.sub("%[0-9a-fA-F]{2}", lambda escape: escape[0].upper(), expected)):
            expected, escapes = upper, escapes + 1
        assert normalize(case["input"], case["base"]) == expected
    assert (len(cases), logins, escapes) == (888, 28, 6)
