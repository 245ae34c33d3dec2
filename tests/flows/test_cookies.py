"""The cookies of a site's first page."""

import pytest

from support.listings import cached
from support.processes import cli
from support.web import HTML, Reply, page, plain, redirect

SECRET = "c00k1e-value"


def setting(reply, *cookies):
    return Reply(reply.body, reply.status, [*reply.headers.items(), *(("Set-Cookie", each) for each in cookies)])


def gate(name, refusal=None, reply=None):
    return lambda hit: (
        (reply or page(title=hit.path))
        if f"{name}={SECRET}" in hit.headers.get("cookie", "")
        else (refusal or plain("no session", 403))
    )


def sent(site):
    return {hit.path: hit.headers["cookie"] for hit in site.hits if "cookie" in hit.headers}


@pytest.fixture(scope="module")
def crawled(module_web, module_lake):
    web = module_web
    other = web.site({"/x": gate("a")}, name="other.test")
    refusals = {"/401": plain("", 401), "/400": plain("", 400), "/403": None, "/302": redirect("/no-cookies")}
    shop = web.site({path: gate("a", refusal) for path, refusal in refusals.items()}, name="shop.test")
    shop.routes |= {"/open": setting(page("/deep"), f"deep={SECRET}"), "/deep": gate("deep"), "/in/x": gate("in")}
    shop["/"] = setting(
        page(*shop.routes, "/gone", other / "x", "//www.shop.test/x", "//sub.shop.test/x"),
        f"a={SECRET}; HttpOnly",
        f"in={SECRET}; Path=/in",
        f"wide={SECRET}; Domain=shop.test; Path=/x",
        f"tls={SECRET}; Secure",
        f"old={SECRET}; Max-Age=0",
        f"foreign={SECRET}; Domain=other.test",
        "bad\x01=1",
    )
    web.site({"/x": gate("wide")}, name="www.shop.test")
    web.site({"/x": gate("wide")}, name="sub.shop.test")
    chain = web.site({"/": redirect("/1"), "/1": redirect("/2", Set_Cookie=f"a={SECRET}")}, name="chain.test")
    chain.routes |= {"/2": setting(page("/a", "/b"), f"b={SECRET}"), "/a": gate("a"), "/b": gate("b")}
    web.site({"/": redirect("http://new.test/", 301)}, name="old.test")
    web.site({"/": setting(page("/a"), f"a={SECRET}"), "/a": gate("a")}, name="new.test")
    bare = web.site({"/": page("/403", "/302"), "/403": gate("a"), "/302": redirect("/")}, name="bare.test")
    web.site({"/": redirect("http://www.hop.test/", Set_Cookie=f"a={SECRET}; Domain=hop.test")}, name="hop.test")
    web.site({"/": gate("a", reply=page("/a")), "/a": gate("a")}, name="www.hop.test")
    odd = web.site(
        {"/a": gate("a"), "/b": gate("b"), "/lb": gate("a", redirect("/", Set_Cookie="lb=1"))}, name="odd.test"
    )
    odd["/"] = setting(page(*odd.routes), f'a={SECRET}; Version=1; Path="/"', f"b={SECRET}\xc3\x9c")
    seeds = shop, chain, "http://old.test/", bare, "http://hop.test/", odd
    return module_lake.crawl(*seeds, proxy=web.proxy, check_external=True), web.named


def test_only_what_a_visitor_from_the_first_page_cannot_get_is_broken(crawled):
    lake, _ = crawled
    broken = ["bare.test/403", "other.test/x", "shop.test/deep", "shop.test/gone", "sub.shop.test/x"]
    assert lake.column("select distinct target_url[8:] from broken_links order by 1") == broken
    titles = {url: row["title"] for url, row in lake.by_url("pages").items()}
    assert [titles[f"http://{url}"] for url in ("shop.test/302", "odd.test/lb", "www.hop.test/a")] == [
        "/302",
        "/lb",
        "/a",
    ]


def test_a_cookie_goes_only_where_it_belongs_and_is_wanted(crawled):
    _, sites = crawled
    own = dict.fromkeys(["/401", "/400", "/403", "/302", "/deep"], f"a={SECRET}")
    assert sent(sites["shop.test"]) == own | {"/in/x": f"in={SECRET}; a={SECRET}"}
    assert sent(sites["www.shop.test"]) == {"/x": f"wide={SECRET}"}
    assert sent(sites["other.test"]) == sent(sites["sub.shop.test"]) == {}


def test_no_request_is_added_where_no_cookie_could_help(crawled):
    _, sites = crawled
    assert sites["bare.test"].pages_requested == ["/", "/403", "/302"]
    assert sites["chain.test"].pages_requested == ["/", "/1", "/2", "/a", "/a", "/b", "/b"]
    assert [sites["shop.test"].requested.count(path) for path in ("/", "/gone", "/open")] == [1, 1, 1]


def test_no_cookie_reaches_the_lake(crawled):
    lake, _ = crawled
    files = [path for path in lake.path.rglob("*") if path.is_file()]
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]
    for table in ("pages", "requests", "urls", "crawls", "bodies"):
        assert SECRET not in str(lake.sql(f"select columns(*)::varchar from {table}"))


@pytest.mark.slow
def test_a_run_that_did_not_get_the_first_pages_cookies_asks_for_them(web, lake):
    site, bare = web.site({"/a": gate("a"), "/b": gate("a")}), web.site({"/": cached(page("/a")), "/a": gate("a")})
    site["/"] = lambda hit: (
        Reply("", 304)
        if "if-none-match" in hit.headers
        else Reply(page("/a", "/b").body, headers=HTML | {"ETag": '"1"', "Set-Cookie": f"a={SECRET}"})
    )
    lake.crawl(site, bare, max_depth=0)
    for settings in ({"reuse": "1h"}, {}):
        lake.crawl(site, bare, **settings)
        assert lake.column("select target_url from broken_links") == [bare / "a"]
        assert lake.column("select url from requests where purpose = 'cookies' and url = site_of(url) || '/'") == [
            site.url
        ]


def test_a_page_that_fails_without_a_session_is_asked_once_with_it(web):
    site = web.site({"/cart": gate("a", plain("no session", 500)), "/crash": plain("a bug", 500)})
    site["/"] = setting(page("/cart", "/crash"), f"a={SECRET}")
    output = cli("check", site.url, "--delay", 0, "--retries", 1, status=1).stdout
    assert ("/cart" in output, "/crash: status 500" in output) == (False, True)
    assert ["cookie" in hit.headers for hit in site.hits if hit.path == "/crash"] == [False, False, True]
