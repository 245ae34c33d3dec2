"""What a crawl cannot judge is never shown as clean."""

import openpyxl
import pytest

from linklake import CrawlError
from linklake.analysis.audit.findings import Findings
from linklake.analysis.connection import open_catalog
from linklake.cli.main import run
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from support.formats import copy_fixture
from support.lakes import Crawled
from support.listings import sitemap
from support.web import Reply, page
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
        "canonical_broken": "--check-external",
        "hreflang_no_return": "--assets",
        "orphan": "--max-depth",
        "soft_404": "--soft-404",
        "deep_page": "--max-depth",
    }
    assert not any("404" in path for path in site.requested)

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
    assert lake.column("select left_out from audit_rules where rule = 'orphan'") == [
        "The links may be on 3 pages that gave no clear answer."
    ]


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
    assert not {"image_alt_missing", "heading_skipped"} & set(lake.column("select rule from audit"))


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
