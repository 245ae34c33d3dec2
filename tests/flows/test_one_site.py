"""URLs that name one page or one site: with and without www, and with parameters that sort, filter or track."""

import itertools
import json

import pytest

from linklake.analysis.audit.changes import FindingChanges
from linklake.analysis.connection import open_catalog
from linklake.lake import crawls
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from support.processes import cli
from support.web import page

FILTERS = [f"/sails?colour={c}&f[size]={s}&page={n}" for c, s, n in itertools.product("abc", "xyz", "12")]


@pytest.mark.slow
def test_a_site_with_and_without_www_is_one_site(web, lake):
    for seed, other in ("a.test", "www.a.test"), ("www.b.test", "b.test"):
        web.site({"/": page(f"//{other}/1", f"//shop.{seed}/")}, name=seed)
        web.site({"/1": page("/2"), "/2": page()}, name=other)
    lake.crawl("http://a.test/", "http://www.b.test/", proxy=web.proxy, header="X-Key: k")
    assert lake.column("select url[8:] from pages where depth = 2 order by 1") == ["b.test/2", "www.a.test/2"]
    assert lake.column("select target_host from links where not internal order by 1") == [
        "shop.a.test",
        "shop.www.b.test",
    ]
    assert lake.sql("select site, pages from site_results order by 1") == [
        ("http://a.test", 3),
        ("http://www.b.test", 3),
    ]
    assert not [hit for hit in web.named["www.a.test"].hits if "x-key" in hit.headers]


@pytest.mark.slow
def test_the_summary_names_no_parameter_without_which_pages_would_be_lost(web, lake):
    site = web.site({"/": page(*(f"/shop?group={group}&colour={n}" for group in "abc" for n in range(6)))})
    site.default = lambda hit: page(f"/item-{hit.path[12]}") if "?" in hit.path else page(title=hit.path)
    (hint,) = lake.crawl(site).summary.hints
    assert hint.endswith("filter, add --drop-param colour")


@pytest.mark.slow
def test_the_summary_names_a_shops_filters_and_dropping_them_removes_no_page(web, lake):
    items = [f"/item?n={n}" for n in range(18)]
    site = web.site({"/": page(*FILTERS, *items, "/sails", "/old?colour=a")})
    site.default = lambda hit: page("/", title=hit.path if hit.path in items else "Sails")
    assert lake.crawl(site).summary.hints == (
        f"18 of the 39 HTML pages are {site / 'sails'} with parameters: colour, f[size]. "
        "If those only sort or filter, add --drop-param colour --drop-param 'f[size]'",
    )
    site["/"] = page(*FILTERS, *items, "/sails")
    assert lake.crawl(site, drop_param=["colour", "f[size]"]).summary.hints == ()
    assert [path for path in lake.states(site) if "sails?" in path] in (
        ["/sails?page=1", "/sails?page=2"],
        ["/sails?page=2", "/sails?page=1"],
    )
    assert set(lake.sql("select url, change from changes")) == {
        (site.url, "changed"),
        (site / "old?colour=a", "removed"),
    }
    assert cli("why", site.origin + FILTERS[0], "--lake", lake.path).stdout.startswith(site / "sails?page=1")


@pytest.mark.slow
def test_a_crawl_that_kept_click_ids_and_left_www_out_is_followed_by_no_change(web, lake, tmp_path):
    site = web.site({"/": page("/a", "/a?msclkid=1", "/b?x=1&mc_cid=2", "//www.a.test/1")}, name="a.test")
    site.default = lambda hit: page("/", title=hit.path[:2])
    web.site({"/1": page("/2"), "/2": page()}, name="www.a.test")
    (block := tmp_path / "block.txt").write_text("www.a.test")
    lake.crawl(site, proxy=web.proxy, keep_param=["msclkid", "mc_cid"], block_list=block)
    record = crawls.latest(Lake(lake.path))
    record.settings = json.dumps({name: v for name, v in record.stored_settings.items() if "param" not in name})
    with writing(Lake(lake.path)) as writer:
        record.save(writer, "finished", "exhausted")
    assert lake.crawl(site, proxy=web.proxy).sql("from changes") == []
    assert lake.column("select crawl_id from crawls order by 1") == [1, 2]
    findings = FindingChanges(catalog := open_catalog(Lake(lake.path)))
    assert findings.counts["not_revisited"]
    assert not catalog.rows("from _finding_changes where change = 'fixed' and contains(url, '?')")
    assert lake.column("select count(*) from pages") == [5]
    web.named["www.a.test"].routes |= {"/1": page("/2", "/3"), "/3": page()}
    assert lake.crawl(site, proxy=web.proxy).column("select url from changes where change = 'added'") == [
        "http://www.a.test/3"
    ]
