"""What a crawl cannot judge is never shown as clean."""

from itertools import pairwise

import openpyxl
import pytest

from linklake import CrawlError
from linklake.analysis.audit.changes import LACKING
from linklake.analysis.audit.findings import Findings
from linklake.analysis.connection import open_catalog
from linklake.cli.main import run
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from support.formats import copy_fixture
from support.lakes import Crawled
from support.listings import sitemap
from support.web import Reply, page, plain, raw, redirect
from support.written import write_lake


def unchecked(lake):
    return dict(lake.sql("select rule, why_not from audit_rules where not checked"))


def test_a_rule_names_the_setting_that_it_lacks(web, lake, tmp_path, capsys):
    head = '<link rel="canonical" href="/c"><link rel="alternate" hreflang="de" href="/de">'
    site = web.site({"/": page("/1", "/other"), "/other": page(head=head), "/1": page("/2"), "/2": page()})
    site["/sitemap.xml"] = sitemap("/behind")
    site["/behind"] = page()  # which only a page beyond the limit may link to
    reasons = unchecked(lake.crawl(site, max_depth=1, sitemaps=True, fail_on="error"))
    flags = {rule: next(word for word in why.split() if word[:2] == "--").strip(".,") for rule, why in reasons.items()}
    assert flags == {
        "broken_asset": "--assets",
        "image_heavy": "--assets",
        **{f"canonical_{fault}": "--check-external" for fault in ("broken", "chain", "noindex", "redirect")},
        "hreflang_no_return": "--assets",
        "hreflang_not_indexable": "--assets",
        "orphan": "--max-depth",
        "soft_404": "--soft-404",
        "deep_page": "--max-depth",
    }
    assert not any("404" in path for path in site.requested)
    assert lake.sql("from orphans") == []

    with pytest.raises(CrawlError, match="of severity error or warning"):
        run(["audit", "--lake", str(lake.path), "--out", str(tmp_path / "a.xlsx"), "--fail-on", "warning"])
    assert "\n  orphan: The crawl left out pages" in capsys.readouterr().out
    summary = {row[0]: row[2:5] for row in openpyxl.load_workbook(tmp_path / "a.xlsx")["summary"].values}
    assert (summary["orphan"], summary["redirect_loop"]) == ((None, None, "not checked"), (0, 0, "checked"))


def test_a_paused_crawl_does_not_pass_and_asks_for_no_missing_page_twice(web, lake):
    site = web.site().tree(2)
    site.robots("User-agent: *\nCrawl-delay: 0.2")
    site["/"] = page(*(f"/1?{n}" for n in range(20)))
    site.default = page()
    with pytest.raises(CrawlError, match=r"Crawl 1 has not finished.*cannot pass"):
        lake.crawl(site, max_time=2.5, soft_404=True, fail_on="error")
    assert lake.sql("from audit_rules where checked") == []
    lake.crawl(site, soft_404=True, max_pages=len(site.pages_requested) + 1)
    assert sum("404" in path for path in site.requested) == 1
    assert min(site.gaps()) >= 0.2
    assert "soft_404" not in unchecked(lake)


@pytest.mark.parametrize("status", [404, 200])
def test_a_guessed_sitemap_that_is_html_is_no_start_page(web, lake, status):
    site = web.site({"/map.xml": sitemap("/", "/a"), "/": page("/a"), "/a": page("/")})
    site["/sitemap.xml"] = Reply("<p>No such page", status)
    assert "orphan" in unchecked(lake.crawl(site / "map.xml", sitemaps=True))
    assert lake.sql("from audit where rule = 'orphan'") == []


def test_orphan_counts_the_pages_whose_links_could_not_be_read(web, lake):
    site = web.site({"/": page("/refuses", "/fails", "/long", "/gone"), "/sitemap.xml": sitemap("/")})
    site.routes |= {"/refuses": Reply("", 999), "/fails": Reply("", 500), "/long": page(text="long " * 2000)}
    lake.crawl(site, sitemaps=True, retries=0, max_size=5000)
    assert "hid the links of 3 pages." in unchecked(lake)["orphan"]


def test_a_crawl_of_only_a_sitemap_judges_neither_orphans_nor_depth(tmp_path):
    listing, listed = "http://a.test/sitemap.xml", "http://a.test/a"
    pages = [
        {"url": listing, "kind": "sitemap", "status": 200, "depth": 0},
        {"url": listed, "kind": "html", "status": 200, "depth": 1, "parent_url": listing},
    ]
    write_lake(tmp_path, pages=pages, links=[{"source_url": listing, "target_url": listed, "kind": "sitemap"}])
    assert {"orphan", "deep_page"} <= unchecked(lake := Crawled(tmp_path)).keys()
    assert lake.sql("from audit where rule = 'orphan'") == []


def test_a_lake_of_the_release_names_extract(tmp_path):
    copy_fixture("format-1", lake := Crawled(tmp_path / "lake"))
    needs = dict(lake.sql("select need, why_not from _audit_gaps"))
    assert "`linklake extract`" in needs["headings"]
    assert "`linklake extract`" in needs["link_attributes"]
    assert "`linklake extract`" in needs["markup"]
    unknown = {"image_alt_missing", "heading_skipped", "link_text_missing", "json_ld_invalid"}
    assert not unknown & set(lake.column("select rule from audit"))


@pytest.mark.parametrize("tag", [None, "sitemap"])
def test_hreflang_is_not_compared_with_a_crawl_that_did_not_read_it_in_sitemaps(tmp_path, tag):
    entry = {"source_url": "http://a.test/map", "target_url": "http://a.test/", "kind": "sitemap", "tag": tag}
    write_lake(tmp_path, links=[entry])
    assert ("sitemap_hreflang" in Crawled(tmp_path).column(LACKING)) == (tag is None)


def test_the_language_that_the_release_found_is_checked_again(tmp_path):
    texts = {
        "misjudged": "The ferry to the island leaves every hour, and carries bicycles as long as there is room. " * 4,
        "german": "Die Fähre zur Insel fährt jede Stunde und nimmt auch Fahrräder mit, solange noch Platz ist. " * 4,
    }
    same = {"kind": "html", "status": 200, "declared_lang": "en", "lang": "da", "word_count": 60}
    pages = [same | {"url": f"http://a.test/{name}", "content_hash": name} for name in texts]
    write_lake(tmp_path, pages=pages, bodies=[{"content_hash": name, "text": text} for name, text in texts.items()])
    assert Crawled(tmp_path).sql("select url, detail from audit where rule = 'language_mismatch'") == [
        ("http://a.test/german", "lang says en, but the text is in de")
    ]


def test_an_empty_lake_does_not_pass(tmp_path):
    with writing(Lake(tmp_path)) as lake:
        findings = Findings(open_catalog(lake))
    assert not any(rule["checked"] for rule in findings.rules)
    with pytest.raises(CrawlError, match="no HTML page"):
        findings.require_none("error")


def test_each_seed_that_gave_no_page_is_an_error_also_in_a_failed_crawl(web, lake, capsys):
    site = web.site({"/": page(), "/moved": redirect("/"), "/file": plain("text"), "/busy": Reply("", 429)})
    site.routes |= {"/astray": redirect("/gone"), "/loop": redirect("/back"), "/back": redirect("/loop")}
    site.routes |= {"/nowhere": Reply("", 302), "/silent": raw(b""), "/to-secret": redirect("/secret")}
    site["/cookie"] = lambda hit: page() if "cookie" in hit.headers else redirect("/cookie", Set_Cookie="a=b")
    site.robots("User-agent: *\nDisallow: /secret")
    closed = web.site({"/robots.txt": plain("", 500)})
    causes = {
        site / "gone": "status 404",
        site / "busy": "status 429",
        site / "astray": f"redirects to {site / 'gone'}: status 404",
        site / "loop": "redirect loop",
        site / "nowhere": "status 302",
        site / "silent": "connection",
        site / "secret": "robots: robots.txt line 2",
        site / "to-secret": f"redirects to {site / 'secret'}: robots",
        closed.url: "",
    }
    good = [site, site / "moved", site / "file", site / "cookie"]
    query = "select url, detail from audit where rule = 'seed_failed' and severity = 'error'"
    with pytest.raises(CrawlError):
        lake.crawl(*good, *causes, retries=0, patience=0, fail_on="error")
    found = dict(lake.sql(query))
    assert {url: detail[: len(causes.get(url, ""))] for url, detail in found.items()} == causes

    assert lake.crawl(*good, fail_on="error").sql(query) == []
    site["/"] = plain("", 404)
    with pytest.raises(CrawlError, match="No page could be fetched"):
        lake.crawl(site)
    assert lake.sql(query) == [(site.url, "status 404")]
    assert lake.column("select rule from audit_rules where checked") == ["seed_failed"]
    with pytest.raises(CrawlError, match="seed_failed"):
        run(["audit", "--lake", str(lake.path), "--fail-on", "error"])
    assert "Crawl 3 failed: no page could be fetched. The pages are those of crawl 2." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("start", "flag"),
    [
        (page("/gone", head='<meta name="robots" content="noindex, nofollow">'), "--follow-nofollow"),
        (Reply('<div id="root"></div><script src="/app.js"></script>'), "--auto-render"),
    ],
)
def test_a_crawl_that_could_check_no_link_does_not_pass(web, lake, start, flag):
    with pytest.raises(CrawlError, match=f"{flag}. So the audit cannot pass"):
        lake.crawl(web.site({"/": start}), fail_on="error")


def test_a_canonical_page_that_was_not_read_is_counted(web, lake):
    other = web.site({"/": page(head='<meta name="robots" content="noindex">')})
    lake.crawl(web.site({"/": page(head=f'<link rel="canonical" href="{other.url}">')}), check_external=True)
    assert lake.column("select left_out from audit_rules where rule = 'canonical_noindex'") == [
        "Not read: 1 canonical URL outside the scope."
    ]


def test_a_staging_site_is_told_what_was_not_judged_and_can_be_judged(web, lake, tmp_path, capsys):
    noindex, canonical = '<meta name="robots" content="noindex">', '<link rel="canonical" href="http://www.test/{}">'
    site = web.site({"/": page("/a", "/print", "/b", "/gone", "/secret", head=noindex, title="Home")})
    site.routes |= {f"/{name}": page(head=canonical.format("a"), title="A") for name in ("a", "print")}
    site["/b"] = page(head=canonical.format("b"), title="")
    site["/gone"] = Reply("", 429)
    site.robots("User-agent: *\nDisallow: /secret")
    arguments = ["--lake", str(lake.crawl(site, retries=0).path)]
    with pytest.raises(CrawlError, match=r"Judged 0 of 4 pages.*cannot pass"):
        run(["audit", *arguments, "--fail-on", "warning"])
    told = capsys.readouterr().out
    assert "Not judged: 1 with noindex, 3 with another URL as canonical. --judge-all" in told
    assert "No page came from 2 more URLs: 1 skipped as robots, 1 with an error status." in told

    run(["audit", *arguments, "--judge-all"])
    told = capsys.readouterr().out
    assert "Judged 4 of 4 pages." in told
    assert ("title_missing, 1 finding" in told, "warning: title_duplicate" in told) == (True, False)
    for flags, words in {(): "Judged 0 of 4", ("--judge-all",): "Judged 4 of 4"}.items():
        run(["report", *arguments, "--out", str(tmp_path / "r.html"), *flags])
        assert words in (tmp_path / "r.html").read_text()

    with pytest.raises(CrawlError, match="such as description_missing"):
        lake.crawl(site, retries=0, judge_all=True, fail_on="warning")
    assert lake.column("select distinct judged from audit_pages") == [True]


@pytest.mark.parametrize(
    ("state", "reason", "status", "is_checked", "is_found"),
    [
        *(("skipped", reason, None, False, False) for reason in ("max_pages", "max_pages_per_host", "host_down")),
        *(("fetched", None, status, False, False) for status in (None, 401, 403, 429, 503)),
        ("fetched", None, 500, False, True),
        ("fetched", None, 404, True, True),
        ("skipped", "robots", None, True, True),
    ],
)
def test_paths_are_not_checked_if_a_page_hid_its_links(tmp_path, state, reason, status, is_checked, is_found):
    names = ("", "1", "2", "3", "4", "5", "alone", "hub", "sitemap.xml")
    *chain, alone, hub, listing = (f"http://a.test/{name}" for name in names)
    good = {"kind": "html", "status": 200}
    pages = [good | {"url": url, "depth": n, "parent_url": chain[0] if n else None} for n, url in enumerate(chain)]
    pages.append(good | {"url": alone, "depth": 1, "parent_url": listing})
    urls = [{"url": row["url"], "via": "a", "state": "fetched"} for row in pages]
    urls.append({"url": hub, "via": "a", "state": state, "reason": reason})
    pages += [{"url": hub, "status": status, "parent_url": chain[0]}] * (state == "fetched")
    links = [{"source_url": a, "target_url": b, "kind": "a"} for a, b in [*pairwise(chain), (chain[0], hub)]]
    links.append({"source_url": listing, "target_url": alone, "kind": "sitemap"})
    write_lake(tmp_path, pages=pages, urls=urls, links=links)
    both = "where rule in ('deep_page', 'orphan')"
    with (lake := Crawled(tmp_path)).unchanging():
        assert lake.column(f"select checked from audit_rules {both}") == [is_checked] * 2
        assert lake.column(f"select url from audit {both} order by 1") == [chain[-1], alone] * is_found
