"""The short way to resolve a link gives what ada-url's does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.urls.normalize import normalize, resolve
from linklake.urls.parameters import Parameters
from linklake.urls.resolver import BLANKS, PLAIN, Resolver

STARTS = ["", "", "/", "/", "//", "./", "../", "http://", "https://", "HTTP://", "http:", "?", "#", " "]
HOSTS = ["", "a.test/", "www.b-c.test/", "xn--a.test/", "a.1/", "a.0x1f/", "1.a/", "a..b/", "a.test./", "a_b.test/"]
PIECES = [
    *"abZ09-_~!$&*+,=:@;('|\\ \t\n^`{\"<[é", "a", "a", "/", "/", "/", "?", "?", "#", ".", "..",
    "%", "%2E", "%2e", "%2F", "%c3", "%41", "utm_source=x", "&GCLID=1", "fbclid", "PHPSESSID=1", ";jsessionid=1",
    "cfid=1", "cftoken=1", "zenid=1", "osCsid=1", "aspsessionidx=1", "sid=0123456789abcdef01234567",
    "(S(0123456789abcdef01234567))", "&mc_cid=1",
]  # fmt: skip
tails = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
hrefs = st.tuples(st.sampled_from(STARTS), st.sampled_from(HOSTS), tails).map("".join)
origins = st.sampled_from(["http://a.test/", "https://[::1]:8/", "http://a.test/b/c/"])
bases = st.tuples(origins, tails).map(lambda pieces: resolve("".join(pieces)))
names = st.sampled_from([(), ("a",), ("*",), ("fbclid", "b*")])
ways = st.builds(Parameters, st.booleans(), names, names)


@settings(max_examples=2_000, deadline=None)
@given(st.lists(hrefs, min_size=5, max_size=5), bases, st.sampled_from(["utf-8", "cp1251"]), ways)
def test_it_agrees_with_normalize(written, base, encoding, parameters):
    resolver = Resolver(base, encoding, parameters)
    for href in written:
        fragment = href.strip(BLANKS).partition("#")[2] or None
        assert resolver.resolve(href) == (normalize(href, base, encoding, parameters), fragment)


@pytest.mark.parametrize("href", ["https://www.a.test/b/c.html?d=1&e=%20#f", "/a/b-c/", "a.html#b", "a/b?c=d:e"])
def test_usual_links_take_the_short_way(href):
    assert PLAIN.fullmatch(href.partition("#")[0])
