import gzip

import pytest

from linklake.errors import CrawlError
from support.formats import copy_fixture
from support.listings import urlset
from support.web import page, plain, redirect


def test_a_list_is_checked_row_by_row(web, lake, tmp_path):
    routes = {"/": page(), "/old": redirect("/older"), "/older": redirect("/"), "/loop": redirect("/loop")}
    site = web.site(routes | {"/moved": redirect("/gone"), "/long": page(text="x" * 2000)})
    site.robots("User-agent: *\nDisallow: /private")
    filler = " " * 5000
    site["/map"] = plain(gzip.compress((urlset("/1") + filler).encode(), 0), media_type="application/octet-stream")
    site["/map.xml"] = plain(urlset("/2") + filler, media_type="application/x-download")
    site["/map.php"] = plain(urlset("/3") + filler, media_type="text/html")
    expected = [
        (site / "old#top", site / "old", site.url, 200, None),
        ("n/a", None, None, None, "not a URL"),
        (site.origin, site.url, site.url, 200, None),
        (site.origin, site.url, site.url, 200, None),
        (site / "moved", site / "moved", site / "gone", 404, "status 404"),
        (site / "loop", site / "loop", None, 302, "redirect loop"),
        (*[site / "private"] * 3, None, "robots"),
        (*[site / "long"] * 3, 200, "too large"),
        *((*[site / name] * 3, 200, None) for name in ("map", "map.xml", "map.php")),
    ]
    text = "\n".join(row[0] for row in expected)
    (seeds := tmp_path / "seeds.txt").write_text(text.replace("://", "://me:s3cret@", 1))
    lake.crawl(seeds, skip_bad_seeds=True, sitemaps=True, max_size=1000)

    found = lake.sql("select * replace (split_part(problem, ':', 1) as problem) from seed_results")
    assert found == [(position, *row) for position, row in enumerate(expected, 1)]
    assert {"/1", "/2", "/3"} <= set(site.requested)
    assert "1 bad seed" in str(lake.summary)
    assert "s3cret" not in str(lake.sql("from crawls"))

    with pytest.raises(CrawlError):
        lake.crawl(site / "gone#x")
    assert lake.sql("select input, status from seed_results") == [(site / "gone#x", 404)]


def test_a_lake_of_the_first_release_shows_its_urls(lake):
    copy_fixture("format-1", lake)
    [[seed]] = lake.column("select seeds from crawls order by crawl_id desc limit 1")
    assert lake.sql("from seed_results") == [(1, seed, seed, seed, 200, None)]
