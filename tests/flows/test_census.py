"""One census of many kinds of domain behind a proxy, and a second after some have changed."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

import linklake
from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff, changes_of
from linklake.lake.layout import Lake
from support.certificates import Authority
from support.forking import forked_workers
from support.web import Reply, page, plain, raw, redirect

WORDPRESS = '<meta name="generator" content="WordPress 6.1">'
PROSE = "The ferry leaves the harbour every morning, and it comes back in the evening with the post. " * 3
RICH = Reply(
    page(
        "/more",
        title="Rich",
        text=PROSE,
        head=WORDPRESS + '<link rel="alternate" type="application/rss+xml" href="/feed">'
        '<script src="https://cdn.other.test/a.js"></script><script src="//static.rich.test/b.js"></script>',
    ).body,
    headers={"Content-Type": "text/html", "Server": "nginx", "Strict-Transport-Security": "max-age=600"},
)
FOR_SALE = page(title="parked.test is for sale", text="This domain is for sale. Buy this domain.")
BRANDS = [f"brand{number}.test" for number in range(20)]
# By input: state, failure and final URL.
EXPECTED = {
    "rich.test": ("live", None, "https://rich.test/"),
    "wwwonly.test": ("live", None, "https://www.wwwonly.test/"),
    "plain.test": ("live", None, "http://plain.test/"),
    "last.test": ("live", None, "http://www.last.test/"),
    "not a domain": ("error", "not_a_domain", None),
    "dotted.test.": ("live", None, "http://dotted.test./"),
    "RICH.test": ("live", None, "https://rich.test/"),
    "https://plain.test/": ("unreachable", "proxy", None),
    "dead.test": ("unreachable", "proxy", None),
    "hangs.test": ("unreachable", "timeout", None),
    "expired.test": ("unreachable", "cert_expired", None),
    "misnamed.test": ("unreachable", "cert_wrong_name", None),
    "untrusted.test": ("unreachable", "cert_untrusted", None),
    "closed.test": ("blocked", "robots", "https://closed.test/"),
    "guarded.test": ("blocked", "bot_check", "https://guarded.test/"),
    "gone.test": ("error", "http_404", "https://gone.test/"),
    "failing.test": ("error", "robots_unreachable", "https://failing.test/"),
    "loop.test": ("error", "redirect_loop", None),
    "refresh.test": ("moved", None, "https://rich.test/"),
    "inner.test": ("live", None, "https://inner.test/en/"),
    "parked.test": ("parked", None, "https://parked.test/"),
    "anything.test": ("live", None, "https://anything.test/"),
    "echo.test": ("live", None, "https://echo.test/"),
    "long.test": ("error", "max_requests", "https://long.test/10"),
    "soon.test": ("live", None, "https://soon.test/"),
} | dict.fromkeys(BRANDS, ("moved", None, "https://owner.test/"))
EXPECTED["end.test"] = ("live", None, "http://end.test/")  # its row's number is past that of the distinct seeds


@pytest.fixture(scope="module")
def sites(module_web, tmp_path_factory):
    web, folder = module_web, tmp_path_factory.mktemp("authorities")
    authority, web.unknown = Authority(folder), plain("no such host", 502)

    def site(name, routes=(), tls=None, default=None, **options):
        made = web.site(dict(routes), name=name, tls=tls or authority.context(name, **options))
        made.default = default or made.default
        return made

    site(
        "rich.test",
        {
            "/": RICH,
            "/robots.txt": plain("User-agent: GPTBot\nDisallow: /\nUser-agent: *\nDisallow: /admin\nSitemap: /map"),
            "/llms.txt": plain("# Rich\n"),
            "/.well-known/security.txt": plain("Contact: mailto:a@rich.test\n"),
            "/ads.txt": plain("ads.test, 1, DIRECT\n"),
        },
    )
    site("www.wwwonly.test", {"/": page(), "/sitemap.xml": plain("<urlset></urlset>", media_type="text/xml")})
    web.site({"/": page(head=WORDPRESS)}, name="plain.test")
    web.site({"/": page()}, name="www.last.test")
    web.site({"/": page()}, name="end.test")
    web.site({"/": page()}, name="dotted.test.")
    web.site(name="hangs.test").default = raw(b"", b"", every=3)
    site("expired.test", days=-3)
    web.site(name="expired.test").default = lambda hit: redirect(f"https://expired.test{hit.path}")
    site("misnamed.test", tls=authority.context("other.test"))
    site("untrusted.test", tls=Authority(folder, "Stranger").context("untrusted.test"))
    site("closed.test", {"/robots.txt": plain("User-agent: *\nDisallow: /\nUser-agent: Googlebot\nAllow: /")})
    site("guarded.test", {"/": Reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})})
    site("gone.test")
    site("failing.test", default=plain("oops", 500))
    site("loop.test", {"/": redirect("/a"), "/a": redirect("/")})
    site("refresh.test", {"/": page(head='<meta http-equiv="refresh" content="0; url=https://rich.test/">')})
    site("inner.test", {"/": page(head='<meta http-equiv="refresh" content="1;url=/en/">'), "/en/": page(title="en")})
    site("parked.test", {"/": FOR_SALE})
    site("anything.test", default=page(text=PROSE))
    site("echo.test", {"/": page()}, default=lambda hit: plain(f"# Nothing at {hit.path}"))
    site("long.test", {f"/{number or ''}": redirect(f"/{number + 1}") for number in range(18)})
    site("soon.test", {"/": page()}, days=5)
    site("owner.test", {"/": page(title="Owner"), "/robots.txt": plain("User-agent: *\nDisallow: /x")})
    for brand in BRANDS:
        site(brand, default=lambda hit: redirect(f"https://owner.test{hit.path}", 301))
    return {"proxy": web.proxy, "ca_bundle": authority.bundle, "timeout": 2, "retries": 0}


@pytest.fixture(scope="module")
def first(sites, module_web, module_lake):
    """What the first census left, as later tests change the lake."""
    lake = module_lake.census(*EXPECTED, **sites, header=["X-Token: secret"])
    with lake.unchanging():
        tables = {
            name: lake.rows(f"from {name}")
            for name in ("census", "origins", "site_files", "agent_access", "technologies", "third_parties", "requests")
        }
    hits = [(site.origin, hit) for site in module_web.sites for hit in site.hits]
    return tables | {"summary": lake.summary, "hits": hits, "by_input": {row["input"]: row for row in tables["census"]}}


def test_each_input_row_has_its_row_in_order(first):
    found = [(row["input"], (row["state"], row["failure"], row["final_url"])) for row in first["census"]]
    assert found == list(EXPECTED.items())
    assert first["summary"].state == "finished"
    assert first["summary"].census.states == Counter(state for state, _, _ in EXPECTED.values())


def test_a_row_describes_its_site(first):
    row = first["by_input"]["rich.test"]
    assert abs(row["cert_expires_at"] - datetime.now(UTC) - timedelta(days=90)) < timedelta(hours=1)
    expected = {
        "domain": "rich.test", "suffix": "test", "status": 200, "title": "Rich", "lang": "en", "server": "nginx",
        "technologies": ["nginx", "PHP", "WordPress"], "address": None, "ipv6": None, "hsts": True,
        "cert_issuer": "Test Authority", "llms_txt": True, "security_txt": True, "sitemap": True, "feed": True,
        "third_parties": 1,
    }  # fmt: skip
    assert {name: row[name] for name in expected} | {
        "technologies": sorted(row["technologies"], key=str.lower)
    } == expected
    assert [tuple(row.values()) for row in first["third_parties"]] == [("rich.test", "other.test", "script")]
    found = {row["host"]: row["version"] for row in first["technologies"] if row["technology"] == "WordPress"}
    assert found == {"rich.test": "6.1", "plain.test": "6.1"}


def test_a_file_is_there_only_if_it_is_that_file(first):
    columns = ("llms_txt", "security_txt", "sitemap")
    found = {name: tuple(map(row.get, columns)) for name, row in first["by_input"].items()}
    assert found["anything.test"] == found["echo.test"] == found["plain.test"] == (False, False, False)
    assert found["wwwonly.test"] == (False, False, True)
    assert found["closed.test"] == found["dead.test"] == (None, None, None)
    texts = {row["name"]: row["text"] for row in first["site_files"] if row["host"] == "rich.test"}
    assert texts.keys() == {"robots.txt", "llms.txt", "security.txt", "ads.txt", "tdmrep.json"}
    assert (texts["llms.txt"], texts["tdmrep.json"]) == ("# Rich\n", None)


def test_a_site_that_forbids_all_gets_one_request_and_its_robots_txt_is_kept(first):
    assert [hit.path for _, hit in first["hits"] if hit.host == "closed.test"] == ["/robots.txt"]
    (file,) = (row for row in first["site_files"] if row["host"] == "closed.test")
    assert file["text"].startswith("User-agent: *\nDisallow: /")


def test_agents_have_the_access_that_robots_txt_gives_them(first):
    found = {(row["host"], row["agent"]): (row["access"], row["named"]) for row in first["agent_access"]}
    assert len(found) == len(first["agent_access"])
    assert found["rich.test", "GPTBot"] == ("none", True)
    assert found["rich.test", "ClaudeBot"] == ("some", False)
    assert (found["closed.test", "Googlebot"], found["closed.test", "GPTBot"]) == (("all", True), ("none", False))
    assert found["plain.test", "GPTBot"] == found["anything.test", "GPTBot"] == ("all", False)
    assert found["failing.test", "GPTBot"] == ("unknown", False)


def test_a_host_gets_twelve_requests_at_most(first):
    assert max(Counter(hit.host for _, hit in first["hits"]).values()) <= 12
    assert [row["purpose"] for row in first["requests"] if row["host"] == "owner.test"].count("robots") == 1


def test_only_a_sites_last_request_ends_its_connection(first):
    closing = {hit.path for _, hit in first["hits"] if hit.headers.get("connection") == "close"}
    assert closing == {"/.well-known/tdmrep.json"}


def test_secrets_do_not_follow_a_fallback(first):
    given = {origin for origin, hit in first["hits"] if "x-token" in hit.headers}
    assert "https://rich.test" in given
    assert not [origin for origin in given if not origin.startswith("https:") or "www." in origin]


def test_a_tunnel_shows_the_certificate_but_no_address(first):
    origins = {row["origin"]: row for row in first["origins"]}
    assert {row["address"] for row in origins.values()} == {None}
    assert (origins["https://rich.test"]["tls_version"], origins["https://rich.test"]["failure"]) == ("TLSv1.3", None)
    assert origins["https://expired.test"]["cert_expires_at"] < datetime.now(UTC)
    assert origins["https://untrusted.test"]["cert_issuer"] == "Stranger"


def changes(lake, *crawls):
    catalog = open_catalog(Lake(lake.path))
    with catalog.connection:
        rows = catalog.execute(Diff(catalog, changes_of(catalog, crawls, {})).query).fetchall()
    return [(url.split("/")[2], *rest) for url, *rest in rows if rest[0] != "cert_expiring" or "soon" not in url]


def test_two_censuses_compare(first, sites, module_web, module_lake):
    named = module_web.named
    named["https://rich.test"].robots("# today\nUser-agent: GPTBot\nDisallow: /\nUser-agent: *\nDisallow: /cart")
    named["https://owner.test"].robots("# only a comment is new\nuser-agent:*\nDISALLOW:  /x\nand other words")
    named["plain.test"]["/"] = page(head='<meta name="generator" content="Drupal 10">', text="Other words.")
    named["www.last.test"].routes, named["www.last.test"].default = {}, plain("", 502)
    named["https://www.wwwonly.test"]["/"] = redirect("https://owner.test/")
    named["https://gone.test"]["/"] = page()
    lake = module_lake.census(*EXPECTED, **sites)
    assert changes(lake) == changes(lake, 1, 2) == [
        ("last.test", "died", "live", "unreachable: proxy"),
        ("wwwonly.test", "moved", "live", "moved: https://owner.test/"),
        ("gone.test", "revived", "error: http_404", "live"),
        ("plain.test", "technology_changed", "WordPress 6.1", "Drupal 10"),
        ("refresh.test", "robots_changed", "Disallow: /admin | Sitemap: /map", "Disallow: /cart"),
        ("rich.test", "robots_changed", "Disallow: /admin | Sitemap: /map", "Disallow: /cart"),
    ]  # fmt: skip
    assert lake.column("select url from census_changes where change = 'cert_expiring'") == ["https://soon.test/"]
    assert lake.sql("select crawl_id, count(*) from all_census group by 1 order by 1") == [(1, 46), (2, 46)]


@pytest.mark.slow
def test_extract_runs_new_rules_on_the_stored_pages(web, lake, tmp_path):
    site = web.site({"/": Reply("<title>t</title>", headers={"Content-Type": "text/html", "Set-Cookie": "oar=s3cret"})})
    assert lake.crawl(site, census=True).column("select technologies from census") == [[]]
    (rules := tmp_path / "more.toml").write_text('[Oar]\ncategory = "shop"\ncookie = ["^oar$"]\n')
    site.hits.clear()
    with forked_workers():
        linklake.extract(lake=lake.path, census=True, technologies=rules, workers=1)
    assert (lake.column("select technologies from census"), site.hits) == ([["Oar"]], [])
    assert "s3cret" not in str(lake.sql("from pages") + lake.sql("from technologies"))


@pytest.mark.slow
def test_a_crawl_is_not_compared_with_a_census_that_came_between(web, lake):
    site, other, unvisited = (web.site().tree(2) for _ in range(3))
    lake.crawl(site).census(site.url, other.url, unvisited.url, max_pages=2)
    assert lake.sql("select failure, final_url, host from census where state is null") == [("max_pages", None, None)]
    site["/1"] = page("/", title="new")
    assert lake.crawl(site).sql("select change, url from changes") == [("changed", site / "1")]
