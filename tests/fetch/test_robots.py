import json

import pytest

from linklake.fetch.politeness.retry_after import retry_after
from linklake.fetch.robots.rules import parse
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


CHROME = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36"


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "{}/1.0 (+https://a.test/bot; me@crawler.test)",
        "{}/1.0 (compatible; Mozilla/5.0; MSIE 9.0)",
        "Mozilla/5.0 (compatible; {}/2.1; +http://a.test/bot.html)",
        "Mozilla/5.0 (Compatible;{})",
        "Mozilla/5.0 (compatible, {} 1.0)",
        "Mozilla/5.0 (compatible {}/1.0)",
        "Mozilla/5.0 (compatible; +http://a.test/bot) {}/1.0",
        "Mozilla/5.0 (compatible; Linux x86_64; {}/2.0)",
        "Mozilla/5.0 (compatible; {}/1.0; like Googlebot)",
        "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; {}/1.0)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {}/1.0) Chrome/120.0 Safari/537.36",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; {}/1.0; +https://a.test/bot",
        "Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) Mobile Safari/537.36 (compatible; {})",
        "Mozilla/5.0 (Windows NT 10.0; rv:120.0) Gecko/20100101 Firefox/120.0 {}",
        "Mozilla/5.0 ({}/1.0)",
        "Mozilla/5.0 ({})",
        CHROME + " {}/1.0 (me@a.test)",
        CHROME + " ({}/0.1; +http://a.test/go)",
        CHROME + " ({}; +http://a.test/go)",
    ],
)
@pytest.mark.parametrize("name", ["ExampleBot", "Acme-Audit", "360Spider"])
def test_the_robots_name_is_found_wherever_it_stands(form, name):
    assert product_token(form.format(name)) == name.lower()


@pytest.mark.parametrize(
    ("agent", "token"),
    [
        (CHROME, "mozilla"),
        ("Mozilla/5.0 (compatible; MSIE 9.0; Windows NT 6.1; Trident/5.0)", "mozilla"),
        ("Mozilla/5.0 (Linux; Android 9; CUBOT P30) Chrome/120.0 Mobile Safari/537.36", "mozilla"),
        ("Mozilla/5.0 (compatible; Yahoo! Slurp; http://a.test/)", "slurp"),
        ("DoCoMo/2.0 N905i(c100;TB) (compatible; Googlebot-Mobile/2.1)", "googlebot-mobile"),
        ("!", "*"),
    ],
)
def test_other_product_tokens(agent, token):
    assert product_token(agent) == token
