"""Sites that misbehave, all in one crawl. None of them may cost another its pages."""

import secrets
import shutil

import pytest

import linklake
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from linklake.outputs.report.page import render
from support.web import HTML, Reply, page, plain, raw, redirect

SITES = {}


def site(function):
    SITES[function.__name__] = function
    return function


def gate(cookie, otherwise, reply):
    return lambda hit: reply if cookie in hit.headers.get("cookie", "") else otherwise


@site
def cookies(site):
    site["/"] = gate("c=1", redirect("/check", Set_Cookie="c=1; Path=/"), page("/login", "/never", "/plain"))
    site["/check"] = redirect("/")
    site["/login"] = redirect("/inside", Set_Cookie="d=2")
    site["/inside"] = gate("d=2", plain("", 403), page(title="inside"))
    site["/never"] = redirect("/never", Set_Cookie="e=3")


@site
def sessions(site):
    site["/"] = redirect("/;jsessionid=A1")
    site["/;jsessionid=A1"] = page("/list")
    site.default = lambda hit: page(f"/list?sid={secrets.token_hex(15)}a1", f"/item?PHPSESSID={secrets.token_hex(9)}")


@site
def redirects(site):
    site["/"] = page("/loop", "/0", "/bad", "/nowhere")
    site.routes |= {"/loop": redirect("/back"), "/back": redirect("/loop"), "/bad": redirect("http://[")}
    site.routes |= {f"/{n}": redirect(f"/{n + 1}") for n in range(30)} | {"/nowhere": Reply("", 302)}


@site
def traps(site):
    site["/"] = page("/legal/", "/q?x=ab", "/" + "long" * 2000)
    site.default = lambda hit: page(hit.path + "ab" if "?" in hit.path else "www.other.test/terms/")


@site
def paginated(site):
    site["/"] = page(*(f"/item?id={n}" for n in range(300)))
    site.default = page()


@site
def hard_to_parse(site):
    site["/"] = page("/slow", "/deep", "/next")
    site["/slow"] = Reply("<span>" * 200_000 + "</p>" * 200_000)
    site["/deep"] = Reply("<title>deep</title>" + "<li><dd>" * 60_000 + "last words")
    site["/next"] = page(title="next")


@site
def dying(site):
    site["/"] = page(*(f"/{n}" for n in range(50)))
    site.robots("")
    site.default = raw()


@site
def patchy(site):
    site["/"] = page(*(f"/{n}" for n in range(30)))
    site.routes |= {f"/{n}": raw() if n % 10 == 0 else page() for n in range(30)}


@site
def away(site):
    site["/"] = page("/busy", "/other")
    site["/busy"] = Reply("", 503, {"Retry-After": "86400"})


@site
def large_robots(site):
    site.robots(
        "User-agent: *\n" + "Disallow: /filler/000000000000\n" * 17_000 + "Disallow: /staff\n" + "#" * 2_000_000
    )
    site["/"] = page("/staff", "/open")


@site
def two_robots_tags(site):
    tags = [("X-Robots-Tag", "otherbot: noindex"), ("X-Robots-Tag", "nofollow")]
    site["/"] = Reply("<a href=/a>a</a>", headers=[*HTML.items(), *tags, ("Set-Cookie", "a=b")])


@pytest.fixture(scope="module")
def sites(module_web):
    made = {name: module_web.site() for name in SITES}
    for name, build in SITES.items():
        build(made[name])
    return made


@pytest.fixture(scope="module")
def crawled(module_lake, sites):
    return module_lake.crawl(*sites.values(), retries=1, workers=2)


@pytest.fixture
def case(request, crawled, sites):
    """The site that the test is named after, and its pages by path."""
    site = next(site for name, site in sites.items() if request.node.name.startswith(f"test_{name}"))
    pages = crawled.rows(f"from pages where host = '{site.host}'")
    return site, {row["url"].removeprefix(site.origin): row for row in pages}


def test_cookies_last_along_a_chain_and_no_page_is_requested_twice(case):
    site, pages = case
    assert (pages["/"]["status"], pages["/inside"]["title"], pages["/never"]["status"]) == (200, "inside", 302)
    assert pages["/login"]["redirect_url"] == site / "inside"
    assert (site.requested.count("/inside"), site.requested.count("/never")) == (1, 2)
    assert "cookie" not in next(hit for hit in site.hits if hit.path == "/plain").headers


def test_sessions_do_not_multiply_urls(case):
    assert {path: row["status"] for path, row in case[1].items()} == {"/": 200, "/list": 200, "/item": 200}


def test_redirects_end(case, crawled):
    site, pages = case
    assert (site.requested.count("/loop"), crawled.states(site)["/21"]) == (1, "too_many_redirects")
    assert pages["/bad"]["error"].startswith("bad redirect")
    assert (pages["/nowhere"]["status"], pages["/nowhere"]["redirect_url"]) == (302, None)


def test_traps_end_with_a_reason(case, crawled):
    site, pages = case
    assert list(crawled.states(site).values()).count("trap") == 3
    assert len(pages) <= 10


def test_paginated_sites_are_not_cut(case):
    assert len(case[1]) == 301


def test_hard_to_parse_pages_cost_only_themselves(case):
    pages = case[1]
    assert pages["/slow"]["error"].startswith("too complex")
    assert [pages[path]["title"] for path in ("/deep", "/next")] == ["deep", "next"]
    assert (pages["/deep"]["error"], pages["/deep"]["word_count"]) == (None, 2)


def test_pages_that_were_not_read_in_full_are_counted_and_reported(crawled):
    summary, report = crawled.summary, render(open_catalog(Lake(crawled.path)))
    assert summary.statuses["not parsed"] == summary.flaws["too complex"] == 1
    assert [summary.statuses["ok"]] == crawled.column("select count(*) from pages where status < 300 and error is null")
    assert "1 too complex" in str(summary)
    assert summary.flaws_in_words in report and "/slow" in report


def test_dying_hosts_are_given_up(case, crawled):
    site, pages = case
    assert (len(pages), len(site.pages_requested)) == (9, 12)
    assert list(crawled.states(site).values()).count("host_down") == 42


def test_patchy_hosts_are_not_given_up(case):
    assert len(case[1]) == 31


def test_away_hosts_are_not_waited_for_even_by_the_next_crawl(case, crawled, lake):
    site, pages = case
    assert "limit of 600 s" in pages["/busy"]["error"]
    assert crawled.states(site)["/other"] == "host_down"
    shutil.copytree(crawled.path, lake.path)
    with pytest.raises(linklake.CrawlError, match="Retry-After"):
        lake.crawl(site)
    assert site.pages_requested == ["/", "/busy"]


def test_large_robots_files_are_read_past_500_kib(case):
    assert set(case[1]) == {"/", "/open"}


def test_two_robots_tags_are_read_apart(case):
    (row,) = case[1].values()
    assert (row["noindex"], "set-cookie" in row["headers"]) == (False, False)


def test_the_trap_rules_can_be_turned_off(web, lake):
    site = web.site({"/": page("/ab/ab/ab/", "/p?PHPSESSID=1")})
    lake.crawl(site, traps=False)
    assert site.pages_requested == ["/", "/ab/ab/ab/", "/p?PHPSESSID=1"]
