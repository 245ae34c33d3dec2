import gzip
from datetime import UTC, datetime

from support.listings import FEED_TAG, rss, sitemap, urlset
from support.web import page, plain, redirect


def test_sitemaps_and_feeds_cost_no_depth_and_are_fetched_politely(web, lake):
    site, cdn = web.site(), web.site()
    site.robots(f"User-agent: *\nDisallow: /private\nSitemap: /index\nSitemap: /private.xml\nSitemap: {cdn / 'm'}")
    big = gzip.compress(
        urlset(("/a", "2021-05-01"), ("/b", "2999-01-01"), "/private", cdn / "x").encode() + b" " * 9000
    )
    site.routes |= {
        "/": page("/blog"),
        "/index": sitemap("/index", "/packed", root="sitemapindex", tag="sitemap"),
        "/packed": plain(big, media_type="text/html"),
        "/blog": page(head=FEED_TAG.format("/feed")),
        "/feed": redirect("/news/rss"),
        "/news/rss": rss("1", "2"),
    }
    cdn["/m"] = plain(site / "c")
    pages = lake.crawl(site, sitemaps=True, feeds=True, max_size=900, delay=0.03).by_url("pages")

    depths = {url.removeprefix(site.url): row["depth"] for url, row in pages.items() if url != cdn / "m"}
    assert depths == dict.fromkeys(["", "index", "packed"], 0) | dict.fromkeys(
        ["blog", "feed", "news/rss", "a", "b", "c"], 1
    ) | {"news/1": 2, "news/2": 2}
    assert (len(site.pages_requested), cdn.pages_requested) == (len(depths), ["/m"])
    assert min(site.gaps()) >= 0.03
    assert lake.sql("select site, url, title, latest_entry_at from feeds") == [
        (site.origin, site / "news/rss", "News", datetime(2020, 3, 2, 12, tzinfo=UTC))
    ]
    ((origin, published, sitemaps),) = lake.sql("select site, last_published_at, sitemaps from sites")
    assert (origin, published) == (site.origin, datetime(2021, 5, 1, tzinfo=UTC))
    assert set(sitemaps) == {site / "index", site / "packed", site / "private.xml", cdn / "m"}


def test_the_usual_place_a_seed_that_is_a_sitemap_and_faults(web, lake):
    usual = web.site({"/": page(), "/sitemap.xml": plain(urlset("/a", "&x;"))})
    seeded = web.site({"/map.txt": plain("")})
    seeded["/map.txt"] = plain(seeded / "b")
    soft = web.site({"/": page(), "/sitemap.xml": page("/never")})
    pages = lake.crawl(usual, seeded / "map.txt", soft, sitemaps=True).by_url("pages")
    assert {usual / "a", seeded / "b"} <= pages.keys()
    assert pages[usual / "sitemap.xml"]["error"].startswith("broken sitemap")
    assert pages[soft / "sitemap.xml"]["error"].startswith("no listing")
    assert "/never" not in soft.requested


def test_both_are_off_by_default(web, lake):
    site = web.site({"/": page(head=FEED_TAG.format("/feed"))})
    site.robots("Sitemap: /map")
    lake.crawl(site)
    assert site.pages_requested == ["/"]
    assert lake.sql("select feeds, sitemaps from sites") == [([site / "feed"], [site / "map"])]
