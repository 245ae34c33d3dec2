import itertools
import json

import pytest

import linklake
from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff
from linklake.lake.layout import Lake
from support.processes import cli
from support.web import Reply, page, plain, raw, redirect


def changes(lake, site, relation="changes"):
    return {
        url.removeprefix(site.origin): tuple(rest)
        for url, *rest in lake.sql(f"from {relation} where change <> 'shared_edit'")
    }


def test_each_kind_of_change_and_none_for_boilerplate(web, lake):
    ticks, edition = itertools.count(), 1

    def clocked(html):
        frame = "{}<div>Served at 12:00:{}</div><div>Release {}</div><footer>Generated in {} ms</footer>"
        return lambda hit: Reply(frame.format(html, next(ticks), edition, next(ticks)))

    paths = ["/same", "/price", "/title", "/breaks", "/dies", "/mends", "/moves", "/file", "/bad"]
    site = web.site({path: clocked(f"<title>t</title><p>{path}<p>Price: 10") for path in [*paths, "/old", "/new"]})
    site.routes |= {"/": page(*paths, "/old"), "/mends": plain("", 500), "/file": plain("x"), "/bad": plain("", 404)}
    assert lake.crawl(site, retries=0).sql("from changes") == []

    edition = 2
    site.routes |= {
        "/": page(*paths, "/new", "/typo"),
        "/price": clocked("<title>t</title><p>/price<p>Price: 12"),
        "/title": clocked("<p>/title<p>Price: 10"),
        "/breaks": plain("", 410),
        "/dies": raw(b""),
        "/mends": page(),
        "/moves": redirect("/same"),
    }
    with pytest.raises(linklake.CrawlError, match="3 pages newly broken"):
        lake.crawl(site, retries=0, fail_on="broken")
    found = changes(lake, site)
    assert lake.sql("from changes where change = 'shared_edit'") == [
        (site.url, "shared_edit", "text: Release 1", "text: Release 2 (on 3 pages)")
    ]
    assert (found.pop("/")[0], found.pop("/dies")[0]) == ("changed", "broken")
    assert found == {
        "/price": ("changed", "text: Price: 10", "text: Price: 12"),
        "/title": ("changed", "title: t", "no title"),
        "/breaks": ("broken", "status 200", "status 410"),
        "/typo": ("broken", None, "status 404"),
        "/mends": ("fixed", "status 500", "status 200"),
        "/moves": ("changed", "status 200", "status 302"),
        "/old": ("removed", "status 200", None),
        "/new": ("added", None, "status 200"),
    }

    failed = cli("diff", "--fail-on", "broken", "--format", "json", "--lake", lake.path, status=1)
    assert [row["change"] for row in json.loads(failed.stdout)][:4] == ["broken"] * 3 + ["fixed"]
    assert lake.crawl(site, retries=0, fail_on="broken").sql("from changes") == []
    assert changes(lake, site, "changes_between(3, 1)")["/old"][0] == "added"
    assert "/typo" in cli("diff", 1, 3, "--lake", lake.path).stdout
    assert "(1, 9)" in cli("diff", 1, 9, "--lake", lake.path, status=2).stderr


def test_a_page_that_turns_robots_away_is_neither_fixed_nor_broken_and_hides_what_it_links_to(web, lake):
    refusals = {
        "429": Reply("", 429, {"Retry-After": "0.01"}),
        "999": plain("", 999),
        "202": Reply("", 202, {"x-amzn-waf-action": "challenge"}),
    }
    site = web.site({"/": page(*(f"/{was}/{status}" for was in ("dead", "live") for status in refusals))})
    for status in refusals:
        site.routes |= {f"/live/{status}": page(f"/behind/{status}"), f"/behind/{status}": page()}
    lake.crawl(site)
    site.routes |= {f"/{was}/{status}": reply for was in ("dead", "live") for status, reply in refusals.items()}
    found = {path: change for path, (change, *_) in changes(lake.crawl(site, retries=0), site).items()}
    expected = {"dead": "changed", "live": "changed", "behind": "not_revisited"}
    assert found == {f"/{was}/{status}": change for was, change in expected.items() for status in refusals}


def test_a_clock_is_shown_only_where_nothing_else_has_changed(web, lake):
    texts = {
        "/edited": ("<p>old<footer>09:00</footer>", "<p>new<footer>18:30</footer>"),
        "/grown": ("<footer>As of 09:00</footer>", "<p>more<footer>As of 18:30</footer>"),
        "/hours": ("<p>Open from 09:00", "<p>Open from 10:00"),
    }
    site = web.site({"/": page(*texts)})
    for edition in (0, 1):
        site.routes |= {path: Reply(pair[edition]) for path, pair in texts.items()}
        lake.crawl(site)
    found = changes(lake, site)
    assert found["/edited"][1:] == ("text: old", "text: new")
    assert found["/grown"][1:] == (None, "text: more")
    assert found["/hours"][1:] == ("text: Open from 09:00", "text: Open from 10:00")


def test_an_edit_on_a_few_pages_is_theirs_and_listed_once(web, lake):
    texts = {  # by page: its text, and what stands in it on each night
        "ab": ("<p>Returns within {} days", 30, 14),
        "c": ("<p>Termin: 1.{}.2099", 3, 4),
        "d": ("<p>Termin: 1.{}.2099", 5, 6),
        "e": ("<p>Kettle<aside>{} left</aside>", 5, 4),
        "f": ("<p>Pot<aside>{} left</aside>", 9, 7),
        "kl": ("<title>NAME | {}</title>", "Shop", "Store"),
        "gh": ("<p>Help<footer>Room {}</footer>", 1, 2),
    }
    site = web.site({"/": page(*"abcdefghijkl"), "/i": page(), "/j": plain("", 404)})
    for night in (0, 1):
        for names, (text, *values) in texts.items():
            html = text.format(values[night]) + "<h1>NAME</h1>"
            site.routes |= {f"/{name}": Reply(html.replace("NAME", name)) for name in names}
        lake.crawl(site)
        site["/i"] = site["/j"] = redirect("/a")
    expected = dict.fromkeys("abcdefikl", "changed") | {"j": "fixed"}
    assert {path[1:]: change for path, (change, *_) in changes(lake, site).items()} == expected
    catalog = open_catalog(Lake(lake.path))
    with catalog.connection:
        entries = [(entry.change, "".join(url[-1] for url in entry.urls)) for entry in Diff(catalog).entries()[0]]
    assert entries == [("fixed", "j"), ("shared_edit", "gh"), *(("changed", urls) for urls in ["ab", "kl", *"cdefi"])]


def test_a_link_that_leads_elsewhere_is_one_edit_wherever_else_its_targets_are(web, lake):
    footer = '<footer><a href="//pay.test/ann">Pay</a><a href="//pay.test/bob">Pay</a></footer>'
    links = {
        "/route": '<a href="//pay.test/#/{}">Pay</a>',
        "/form": '<form action="//pay.test/{}"></form>',
        "/twice": '<a href="//pay.test/{}">Pay</a>' + footer,
        "/own": '<a href="#{}">Top</a>',
    }
    site = web.site({"/": page(*links)})
    for name in ("ann", "bob"):
        site.routes |= {path: Reply(html.format(name)) for path, html in links.items()}
        lake.crawl(site)
    found = lake.sql("select parse_filename(url), before[-3:], after[-3:] from change_details")
    assert found == [(name, "ann", "bob") for name in ("form", "route", "twice")]


@pytest.mark.parametrize("limit", [{"max_depth": 0}, {"max_pages": 2}, {"exclude": "/1$"}], ids=str)
def test_what_lies_behind_a_limit_is_not_removed(web, lake, limit):
    site = web.site().tree(5, fanout=1)
    lake.crawl(site).crawl(site, **limit)
    assert {change for change, _, _ in changes(lake, site).values()} == {"not_revisited"}
    assert "/4" in changes(lake, site)
