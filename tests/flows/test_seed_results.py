import gzip

import pytest

from linklake.errors import CrawlError
from support.formats import copy_fixture
from support.listings import urlset
from support.processes import cli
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


def test_a_row_rests_on_the_answer_to_the_url_as_given(web, lake):
    site = web.site(
        {"/p": page("/q?utm_source=a"), "/q": page(), "/new": page(), "/p?utm_source=ok": page("/p?gclid=1")}
    )
    site["/old?id=1&utm_source=a"] = redirect("/new?utm_source=a&utm_medium=added")
    site["/old;jsessionid=A1"] = redirect("/new;jsessionid=A1", Set_Cookie="a=b")
    site["/q?fbclid=1"] = redirect("/q")
    ends = {
        "p?utm_source=a": ("p?utm_source=a", 404),
        "p?utm_source=ok": ("p?utm_source=ok", 200),
        "p?PHPSESSID=1": ("p?PHPSESSID=1", 404),
        "old?id=1&utm_source=a": ("new?utm_source=a", 404),
        "old;jsessionid=A1": ("new;jsessionid=A1", 404),
        "q?fbclid=1": ("q", 200),
    }
    lake.crawl(*(site / path for path in ends))
    assert lake.sql("select url, final_url, status from seed_results") == [
        (site / path, site / end, status) for path, (end, status) in ends.items()
    ]
    followed = {"p", *ends, *(end for end, _ in ends.values())}  # a link still loses such parameters
    assert sorted(site.pages_requested) == sorted(f"/{path}" for path in followed)
    assert "status 404" in cli("why", site / "p?utm_source=a", "--lake", lake.path).stdout
    assert "status 200" in cli("why", site / "p?utm_source=b", "--lake", lake.path).stdout


def test_a_row_with_an_expected_end_must_get_there_by_one_permanent_redirect(web, lake, tmp_path):
    new = web.site({"/a": page(), "/b": page()})
    old = web.site({f"/{status}": redirect(new / "a", status) for status in (301, 302, 307, 308)} | {"/stays": page()})
    old.routes |= {"/twice": redirect("/301", 301), "/all": redirect("/302", 301), "/dead": redirect(new / "gone", 301)}
    old.routes |= {"/sorted": redirect("/stays?sort=a", 301), "/tagged": redirect(new / "a?utm_id=1&gclid=2", 301)}
    new["/a?utm_id=1"] = page()
    rows = [
        ("sorted", "/stays?sort=a", None),
        ("tagged", new / "a?utm_id=1&gclid=2", None),
        ("tagged", new / "a", f"ends elsewhere: expected {new / 'a'}"),
        ("301", new / "a", None),
        ("308", new / "a#top", None),
        ("stays", "/stays", None),
        ("302", "", None),
        ("301", new / "b", f"ends elsewhere: expected {new / 'b'}"),
        ("stays", new / "a", f"ends elsewhere: expected {new / 'a'}"),
        ("302", new / "a", "temporary redirect: status 302"),
        ("307", new / "a", "temporary redirect: status 307"),
        ("twice", new / "a", "redirect chain: 2 redirects"),
        (
            "all",
            "/a",
            f"ends elsewhere: expected {old / 'a'}; temporary redirect: status 302; redirect chain: 2 redirects",
        ),
        ("dead", new / "gone", "status 404"),
        ("301", "ask Ann", "expected is no URL: ask Ann"),
    ]
    (path := tmp_path / "moves.csv").write_text(
        "url,expected\n" + "".join(f"{old / row[0]},{row[1]}\n" for row in rows)
    )
    lake.crawl(path, max_depth=0, drop_param="sort", keep_param="utm_id")
    assert lake.column("select problem from seed_results") == [row[2] for row in rows]


def test_an_expected_path_holds_on_the_form_of_the_site_that_answers(web, lake, tmp_path):
    site = web.site({"/old": redirect("/n%C3%A9", 301), "/n%C3%A9": page()})
    bare = site.url.removeprefix("http://")  # which is tried on https first
    (path := tmp_path / "moves.csv").write_text(f"url,expected\nn/a,/\n{bare}old,/né\n{bare}old,/\n", "utf-8")
    lake.crawl(path, max_depth=0, skip_bad_seeds=True)
    assert lake.column("select problem from seed_results") == [
        "not a URL",
        None,
        f"ends elsewhere: expected {site.url}",
    ]


def test_a_lake_of_the_first_release_shows_its_urls(lake):
    copy_fixture("format-1", lake)
    [[seed]] = lake.column("select seeds from crawls order by crawl_id desc limit 1")
    assert lake.sql("from seed_results") == [(1, seed, seed, seed, 200, None)]
