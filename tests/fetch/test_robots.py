import json

import pytest

from linklake.fetch.retry_after import retry_after
from linklake.fetch.robots import parse
from linklake.settings import product_token
from linklake.urls.normalize import resolve
from support.shared import public


def rules(text, agent="examplebot/1.0"):
    return parse(text.encode() if isinstance(text, str) else text, "http://a.test/robots.txt", product_token(agent))


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("\ufeffUser-agent: *\rDisallow: /p", False),
        ("User-agent: example\nUser-agent: bot\nUser-agent: examplebot2\nDisallow: /", True),
        ("User-agent: ExampleBot/2.0\nDisallow: /\nUser-agent: *\nAllow: /", False),
        ("User-agent: examplebot\nDisallow:\n\nUser-agent: *\nDisallow: /", True),
        ("User-agent: examplebot\nAllow: /x\nUser-agent: b\nAllow: /\nUser-agent: examplebot\nDisallow: /p", False),
        ("User-agent: examplebot\nSitemap: /s\nNoindex: /\nUser-agent: b\nDisallow: /", False),
        ("User-agent: *\nCrawl-delay: 1\nUser-agent: b\nDisallow: /", True),
        ("User-agent: *\nDisallow: /p\nAllow: /p", True),
        ("User-agent: *\nAllow: /p\nDisallow: /pa", False),
        ("User-agent: *\nDisallow: /*é?*=1$", False),
        ("User-agent: *\nDisallow: /%70age/%c3%a9", False),
        ("User-agent: *\nDisallow: /page$\nDisallow: /Page\nDisallow: /page%2F", True),
        ("Disallow: /\n<html>", True),
        ("User-agent: *\nDisallow: /" + "*a" * 3000 + "b", True),
    ],
    ids=lambda value: str(value)[:50],
)
def test_rules(text, allowed):
    assert (rules(text).refusal("http://a.test/page/%C3%A9?x=1") is None) == allowed


@pytest.mark.parametrize(
    ("value", "seconds"), [("2.5", 2.5), ("10s", 10), ("0,5", 0.5), ("-1", 0), ("nan", 0), ("²", 0)]
)
def test_crawl_delay(value, seconds):
    assert rules(f"User-agent: *\nCrawl-delay: {value}").crawl_delay == seconds


def test_sitemaps_are_resolved():
    assert rules("Sitemap: /é.xml\nSitemap:\nSitemap: ftp://x/").sitemaps == ["http://a.test/%C3%A9.xml"]


def test_the_product_token_of_a_browser_like_agent():
    assert product_token("Mozilla/5.0 (compatible; MJ12bot/v1.4; +http://a.test)") == "mj12bot"


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 37),
        ("Sunday, 06-Nov-94 08:49:37 GMT", 37),
        ("Sun Nov  6 08:49:37 1994", 37),
        ("9" * 5000, 10**9),
        *[(junk, 0) for junk in ("-5", "1s", "", "inf", "Sun, 06 Nov 99999999999999 08:49:37 GMT")],
    ],
    ids=lambda value: str(value)[:40],
)
def test_retry_after_is_read_by_the_servers_clock(value, seconds):
    assert retry_after({"retry-after": value, "date": "Sun, 06 Nov 1994 08:49:00 GMT"}) == seconds


def test_googles_cases_differ_only_as_docs_promises_says():
    cases = [case for case in json.loads(public("robots-spec/cases.json").read_text()) if case["type"] == "standard"]
    differences = [
        case
        for case in cases
        if (rules(case["robots"].encode("latin-1"), case["agent"]).refusal(resolve(case["url"])) is None)
        != case["allowed"]
    ]
    assert (len(cases), len(differences)) == (378, 10)
    for case in differences:
        assert "non-ascii-paths" in case["id"] or case["url"].endswith("/robots.txt") or case["agent"].startswith("AB")
