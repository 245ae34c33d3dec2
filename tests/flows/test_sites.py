"""Profiles, links between sites, and the two lists."""

from support.lakes import Crawled
from support.web import HTML, Reply, page, redirect

START = """<html lang="de-AT"><head><title> Am  See </title>
<meta property="og:description" content="{long}"><meta name="keywords" content="see, boot ,see">
<meta name="generator" content="Hand"><meta name="csrf-token" content="secret">
<meta property="og:locale" content="it_IT"><link rel="canonical" href="/start"><link rel="pingback" href="/ping">
<link rel="alternate" hreflang="en" href="//en.test/"></head><body>
<p>En esta página explicamos dónde y cuándo se pueden pescar truchas en el lago, y qué permisos son necesarios.
<p>Impressum<p><a href="/1">1</a><a href="/2">2</a><a href="//far.test/a">far</a><a href="//far.test/b">away</a>"""


def test_a_profile_comes_from_the_start_page_at_no_cost(web, lake):
    headers = HTML | {"Content-Language": "fr, xx", "Link": '</mention>; rel="webmention"'}
    routes = {"/": redirect("/start"), "/start": Reply(START.format(long="x" * 5000), headers=headers)}
    routes |= {
        f"/{n}": Reply(f"<title>{n}</title><p>Text {n}<p>Impressum<p><a href=//far.test>far</a>") for n in (1, 2)
    }
    site, down = web.site(routes, name="www.see.test"), web.site(name="down.test")
    lake.crawl(site, down, proxy=web.proxy)
    assert sorted(site.pages_requested) == ["/", "/1", "/2", "/start"]

    failed, row = lake.rows("from sites order by site")
    assert (failed["site"], failed["error"], failed["title"]) == (down.origin, "status 404", None)
    expected = {
        "domain": "see.test",
        "title": "Am See",
        "description": "x" * 1000,
        "keywords": ["see", "boot"],
        "languages": ["de", "it", "fr", "es"],
        "canonical_url": site / "start",
        "alternate_languages": {"en": "http://en.test/"},
        "linkbacks": [site / "ping", site / "mention"],
        "boilerplate": ["Impressum", "far"],
        "allowed": None,
        "crawl_enabled": False,
    }
    assert {name: row[name] for name in expected} == expected
    assert set(row["meta"]) == {"og:description", "generator", "og:locale"}
    (link,) = lake.rows("from site_links")
    assert (link["target_site"], link["links"], link["texts"]) == ("http://far.test", 4, ["far", "away"])

    site["/start"] = Reply('<meta property="og:title" content="Neu"><a href="//far.test/">far</a>')
    lake.crawl(site, proxy=web.proxy)
    assert lake.sql("select title, first_seen from sites order by site")[1:] == [("Neu", row["first_seen"])]
    assert lake.sql("select links, first_seen, last_seen > first_seen from site_links") == [
        (1, link["first_seen"], True)
    ]
    assert len(list(lake.path.glob("tables/sites/*"))) == 1


def test_allowed_sites_are_in_scope_and_blocked_ones_get_no_request(web, lake, tmp_path):
    names = ["blog.friend.test", "ads.friend.test", "unfriend.test", "bad.test", "friend.test:81"]
    blog, ads, other, bad, port = (web.site({"/": page()}, name=name) for name in names)
    home = web.site({"/": page(blog.url, ads.url, other.url, port.url, "/r"), "/r": redirect(bad.url)}, name="a.test")
    sly = web.site({"/robots.txt": redirect(bad / "robots.txt")}, name="sly.test")
    (allow := tmp_path / "allow.txt").write_text("\ufeffFriend.test\r\nbad.test # in both\r\n")
    (block := tmp_path / "block.txt").write_text("*.ads.friend.test\nhttps://bad.test/\nfriend.test:81")
    lake.crawl(home, sly, bad / "seed", allow_list=allow, block_list=block, proxy=web.proxy)
    assert (blog.pages_requested, ads.hits + other.hits + bad.hits + port.hits) == (["/"], [])
    assert (lake.states(bad), lake.states(other)) == ({"/": "blocked", "/seed": "blocked"}, {"/": "scope"})
    allowed = {home.origin: None, blog.origin: True, ads.origin: False, bad.origin: False, port.origin: False}
    assert dict(lake.sql("select site, allowed from sites")) == allowed


def test_a_profile_is_the_same_from_a_seed_a_deeper_page_and_an_unchanged_one(web, lake):
    html = START.format(long="x") + '<meta name="author" content="In the body"><a rel=feed href=/feed>feed</a>'
    site = web.site({"/start": Reply(html)}, name="see.test")
    other = web.site({"/": page(site / "start")}, name="other.test")
    profile = "select title, description, keywords, languages, canonical_url, feeds, linkbacks, meta from sites"
    found = []
    for seed, folder in [(site / "start", "a"), (site / "start", "a"), (other, "b")]:
        each = Crawled(lake.path / folder).crawl(seed, proxy=web.proxy, scope="any", max_depth=1)
        found += each.rows(f"{profile} where host = 'see.test' and crawl_id = (select max(crawl_id) from crawls)")
    assert found == [found[0]] * 3
    assert (found[0]["feeds"], found[0]["meta"]["author"]) == ([site / "feed"], "In the body")
