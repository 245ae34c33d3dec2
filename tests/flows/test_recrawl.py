import shutil

import pyarrow.parquet as pq

from support.lakes import Crawled
from support.listings import FEED_TAG, cached, rss
from support.processes import cli
from support.web import HTML, Reply, page

DATE = "Sun, 01 Mar 2020 12:00:00 GMT"
LATIN = Reply("<title>é</title>".encode("latin-1"), 200, {"Content-Type": "text/html; charset=latin1"})


def test_an_unchanged_site_gives_the_same_tables_with_no_body_sent(web, lake, tmp_path):
    site = web.site({
        "/": cached(page("/latin", "/big", head=FEED_TAG.format("/feed"))),
        "/latin": cached(LATIN, "Last-Modified", DATE),
        "/big": cached(page(text="x" * 2000)),
        "/feed": cached(rss("/latin")),
    })  # fmt: skip
    settings = {"feeds": True, "max_size": 1000}
    before = lake.crawl(site, **settings).snapshot()
    moved = Crawled(shutil.move(lake.path, tmp_path / "moved [1]"))
    for _ in range(2):
        site.hits.clear()
        assert moved.crawl(site, **settings).snapshot() == before
        assert [hit.path for hit in site.hits if hit.status != 304] == ["/big"]  # only a part of it is stored
    assert moved.column("select url from pages where not not_modified") == [site / "big"]
    assert moved.column(f"select count(*) from '{moved.path.parent}/*/tables/bodies/*.parquet'") == [4]


def test_a_304_updates_the_headers_and_a_change_is_fetched(web, lake):
    site = web.site({"/": cached(page("/a"), **{"X-Robots-Tag": "noindex", "Content-Type": "text/plain"})})
    site["/a"] = cached(page(title="old"))
    lake.crawl(site)
    site["/a"] = cached(page(title="new"), value='"v2"')
    home, changed = lake.crawl(site).rows("from pages order by url")
    assert (home["status"], home["noindex"], home["headers"]["content-type"]) == (200, True, HTML["Content-Type"])
    assert (changed["title"], changed["not_modified"]) == ("new", False)


def test_prune_drops_old_crawls_and_the_bodies_that_only_they_used(web, lake):
    site = web.site({"/": cached(page("/a"))})
    for edition in range(3):
        site["/a"] = page(text=f"edition {edition}")
        lake.crawl(site)
    latest = lake.snapshot()[:3]
    assert "--keep 0" in cli("prune", "--keep", 0, "--lake", lake.path, status=2).stderr
    assert cli("prune", "--keep", 2, "--lake", lake.path).stdout == "Dropped 1 crawl and 1 stored page.\n"
    assert lake.column("select distinct crawl_id from all_urls order by 1") == [2, 3]
    assert lake.column("select text from bodies order by 1") == ["edition 1", "edition 2", "to /a"]
    assert lake.crawl(site).snapshot()[:3] == latest
    assert site.hits[-2].status == 304
    assert lake.column(f"select count(*) from '{lake.path}/tables/bodies/*.parquet'") == [3]


def test_an_unchanged_page_is_copied_unless_it_would_be_read_in_another_way(web, lake, tmp_path):
    menu = "<nav><a href='/?sid=0123456789abcdef01234567'>Home</a></nav><h1>A</h1><a id=x href=/0#y>0</a>"
    head = '<meta name="otherbot" content="noindex">'
    site = web.site({f"/{n}": page(f"/{n + 1}", text=f"shared</p><p>own {n}") for n in range(9)})
    site["/"], site["/9"] = page("/9", text=menu, head=head), cached(page())
    lake.crawl(site)
    # A mark in the stored rows shows which of them the next crawl copies.
    for path in lake.path.glob("tables/pages/*"):
        rows = pq.read_table(path)
        pq.write_table(rows.set_column(rows.schema.get_field_index("title"), "title", [["copied"] * len(rows)]), path)
    (lake.path / "checksums.json").unlink()  # or that would count as damage
    site["/1"] = page("/2", text="changed")
    site.routes["/2"].headers = HTML | {"X-Robots-Tag": "noai"}
    copied = lake.crawl(site).snapshot("* exclude (title)")
    assert lake.column("select url from pages where title <> 'copied' order by url") == [site / "1", site / "2"]
    assert copied[:3] == Crawled(tmp_path / "fresh").crawl(site).snapshot("* exclude (title)")[:3]
    for change in ({"user_agent": "otherbot"}, {"traps": False}):
        shutil.copytree(lake.path, (other := Crawled(tmp_path / next(iter(change)))).path)
        assert other.crawl(site, **change).column("select url from pages where title = 'copied'") == []


def test_a_header_that_a_304_does_not_repeat_is_current_in_every_crawl(web, lake, tmp_path):
    editions = {
        "X-Robots-Tag": ("noindex, nofollow", "noai"),
        "Link": ("</one>; rel=canonical", "</two>; rel=canonical"),
        "Refresh": ("0; url=/one", "0; url=/two"),
        "TDM-Reservation": ("1", "0"),
        "Content-Signal": ("ai-train=no", "ai-train=yes"),
        "Content-Usage": ("train-ai=n", "train-ai=y"),
        "Content-Security-Policy": ("img-src *; Upgrade-Insecure-Requests", "upgrade-insecure-requests"),
    }
    site = web.site({"/": cached(page("/plain", *(f"/{name}" for name in editions)))})
    site["/plain"] = cached(Reply("<p>plain", headers=HTML | {"Content-Security-Policy": "img-src *"}))
    for edition in range(3):  # sent, changed, and no longer sent
        for name, values in editions.items():
            header = {name: values[edition]} if edition < 2 else {}
            site[f"/{name}"] = cached(Reply(page(f"/behind-{name}").body, headers=HTML | header))
        lake.crawl(site)
        if edition:
            assert lake.snapshot()[:3] == Crawled(tmp_path / f"fresh-{edition}").crawl(site).snapshot()[:3]
            assert lake.column("select url from pages where not_modified order by url") == [site.url, site / "plain"]
    assert lake.crawl(site).column("select url from pages where status = 200 and not not_modified") == []
