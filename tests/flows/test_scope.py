import pytest

from support.web import Reply, page, redirect

LINKS = ["/docs/a", "/docs-old", "/blog", "//cdn.shop.co.uk/", "//other.co.uk/", "//www.shop.co.uk:81/docs/b"]


@pytest.mark.parametrize(
    ("scope", "reached"),
    [("prefix", LINKS[:1]), ("host", LINKS[:3] + LINKS[5:]), ("domain", LINKS[:4] + LINKS[5:]), ("any", LINKS)],
)
def test_scopes(web, lake, scope, reached):
    site = web.site({"/docs/index.html": page(*LINKS)}, name="www.shop.co.uk")
    lake.crawl(site / "docs/index.html", scope=scope, proxy=web.proxy)
    expected = {"http:" + href if href.startswith("//") else site.origin + href for href in reached}
    assert set(lake.column("select url from pages where depth = 1")) == expected


def test_a_seeds_redirect_widens_the_scope_but_a_links_does_not(web, lake):
    moved, outside = web.site({"/": page("/about"), "/early": page()}), web.site({"/": page()})
    first = web.site({"/": page(moved / "early", "/out"), "/out": redirect(outside.url)})
    lake.crawl(first, web.site({"/": redirect(moved.url)}))
    assert sorted(moved.pages_requested) == ["/", "/about", "/early"]
    assert (outside.requested, lake.states(outside)) == ([], {"/": "scope"})


def test_include_and_exclude(web, lake):
    site = web.site({"/": page("/news/1", "/news/2?print", "/shop", "/news/r"), "/news/r": redirect("/news/3?print")})
    lake.crawl(site, include="/news/", exclude=[r"\?print"])
    assert site.pages_requested == ["/", "/news/1", "/news/r"]
    assert lake.by_url("urls")[site / "news/2?print"]["detail"] == r"--exclude \?print"


def test_a_url_skipped_on_one_path_is_fetched_by_another(web, lake):
    site = web.site({
        "/": Reply('<a href="/shy" rel="nofollow">x</a><a href="/a">a</a><a href="/r">r</a>'),
        "/a": page("/shy", "/near"),
        "/r": redirect("/near"),
    })  # fmt: skip
    pages = lake.crawl(site).by_url("pages")
    assert (pages[site / "shy"]["depth"], pages[site / "near"]["depth"]) == (2, 1)


def test_budgets_are_spent_in_queue_order_and_topped_up_after_skips(web, lake):
    big, small = web.site().tree(30, fanout=9), web.site().tree(30, fanout=2)
    big.robots("User-agent: *\nDisallow: /2")
    lake.crawl(big, small, max_pages=9, max_pages_per_host=5)
    assert big.pages_requested == ["/", "/1", "/3", "/4", "/5"]
    assert small.pages_requested == ["/", "/1", "/2", "/3"]
    assert (lake.states(big)["/6"], lake.states(small)["/4"]) == ("max_pages_per_host", "max_pages")


def test_outside_links_and_assets_are_checked_once_and_not_followed(web, lake):
    outside = web.site({"/ok": page("/never"), "/moved": redirect("/gone")})
    html = f"""<img src="/gone.png"><script src="{outside / "a.js"}"></script>
        <a href="{outside / "ok"}">a</a><a href="{outside / "ok"}">b</a>
        <a href="{outside / "moved"}" rel="nofollow">c</a>"""
    site = web.site({"/": Reply(html)})
    lake.crawl(site, assets=True, max_depth=0)
    assert (lake.column("select target_url from broken_links"), outside.hits) == ([site / "gone.png"], [])
    lake.crawl(site, check_external=True, max_depth=0)
    assert outside.requested == ["/robots.txt", "/ok", "/moved", "/gone"]
    assert lake.sql("select target_url, status from broken_links") == [(outside / "moved", 404)]
    assert lake.column("select site from sites") == [site.origin]
    lake.crawl(site, check_external=True, assets=True)
    assert len(lake.sql("from broken_links")) == 3
