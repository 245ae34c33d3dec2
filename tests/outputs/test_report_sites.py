"""The report of one site among several, and what `why` says of one page."""

import html
import re

import pytest

from linklake import UsageError
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from linklake.outputs.report.page import render
from linklake.outputs.report.sites import find_sites, site_name
from support.processes import cli
from support.web import page, plain, redirect


@pytest.fixture(scope="module")
def lake(module_web, module_lake):
    routes = {
        "www.a.test": {"/": page("/one", "/hop", "//b.test/soon"), "/one": page(), "/hop": redirect("/gone")},
        "b.test": {"/": page("/soon", "/own", "//outside.test/"), "/soon": page()},
        "b.test:8080": {"/": page()},
        "xn--bcher-kva.test:81": {"/": page()},
        "closed.test": {"/": plain("", 403)},
    }
    a, b, *_ = sites = [module_web.site(pages, name=name) for name, pages in routes.items()]
    module_lake.crawl(*sites, proxy=module_web.proxy, check_external=True)
    b["/soon"], a["/one"] = plain("", 410), page(title="Another title")
    return module_lake.crawl(*sites, proxy=module_web.proxy, check_external=True)


@pytest.fixture(scope="module")
def catalog(lake):
    catalog = open_catalog(Lake(lake.path))
    with catalog.connection:
        yield catalog


def words(report, section=None):
    part = re.search(rf'<section id="{section}">.*?</section>', report, re.S)[0] if section else report
    return " ".join(html.unescape(re.sub(r"<(style|pre)>.*?</\1>|<[^>]*>", " ", part, flags=re.S)).split())


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" WWW.Example.COM. ", "example.com"),
        ("HTTPS://www.example.com/", "example.com"),
        ("http://me:secret@example.com:80", "example.com"),
        ("Bücher.test:81", "xn--bcher-kva.test:81"),
        ("http://[::1]:8000", "[::1]:8000"),
    ],
)
def test_a_host_may_be_typed_in_many_ways(typed, name):
    assert site_name(typed) == name


@pytest.mark.parametrize("typed", ["", "a b", "a.test,b.test", "*.test", "x' or 1=1 --", "ftp://a.test", "a.test/blog"])
def test_what_is_no_host_is_refused(typed):
    with pytest.raises(UsageError, match="--site"):
        site_name(typed)


@pytest.mark.slow
def test_a_port_counts_only_where_it_tells_sites_apart(catalog):
    names = {
        "b.test": "b.test",
        "b.test:80": "b.test",
        "b.test:8080": "b.test:8080",
        "bücher.test": "xn--bcher-kva.test:81",
    }
    assert {typed: find_sites(catalog, site_name(typed)).names for typed in names} == {
        typed: (name,) for typed, name in names.items()
    }
    for other in ("b.test:9", "outside.test"):
        with pytest.raises(UsageError, match=r"has no site .* It has .*a\.test"):
            find_sites(catalog, other)


@pytest.mark.slow
def test_the_table_of_sites_counts_each_sites_findings_the_worst_first(catalog):
    report = render(catalog)
    rows = re.findall(r"(\S+) ([a-z ]+) (\d+) (\d+) (\d+) (\d+)", words(report, "sites").rpartition("notices")[2])
    assert [row[:4] for row in rows] == [
        ("closed.test", "turned the crawler away", "0", "1"),
        ("b.test", "seen in full", "1", "3"),
        ("a.test", "seen in full", "2", "2"),
        ("b.test:8080", "seen in full", "1", "0"),
        ("xn--bcher-kva.test:81", "seen in full", "1", "0"),
    ]
    assert sum(int(number) for row in rows for number in row[3:]) == len(catalog.rows("from audit"))
    assert report.index('id="sites"') < report.index('id="audit"')


@pytest.mark.slow
def test_a_sites_report_has_its_own_findings_and_changes_and_no_others(lake, tmp_path):
    cli("report", "--lake", lake.path, "--site", "http://A.test/", "--out", out := tmp_path / "a.html")
    report = out.read_text()
    assert "Complete. Crawl 2 finished. Newly broken: 1 target URL" in words(report)
    assert "Errors 2 findings on 1 page" in words(report)
    assert "http://b.test/soon : status 410, before: status 200 on http://www.a.test/ " in words(report, "changes")
    assert "Another title" in words(report, "changes")
    assert set(re.findall(r'href="(http://(?!www\.a\.test/).*?)"', report)) == {"http://b.test/soon"}
    assert not re.search("closed|bcher|outside|8080", words(report))


@pytest.mark.slow
def test_a_site_that_was_not_seen_passes_no_rule(catalog):
    report = render(catalog, site="closed.test")
    assert "Incomplete." in words(report)
    assert "Seed failed" in words(report, "audit")
    assert "with no findings" not in report


@pytest.mark.slow
def test_why_has_the_findings_on_a_page_and_the_links_to_a_dead_url(lake):
    answer = cli("why", "http://www.a.test/", "--lake", lake.path).stdout
    found = lake.sql("select rule, detail from audit where url = 'http://www.a.test/'")
    assert "Findings on it: 2 errors, " in answer
    assert all(f": {rule}. " in answer and f"    {detail}\n" in answer for rule, detail in found)
    assert "Not checked in this crawl" in answer
    answer = cli("why", "http://www.a.test/gone", "--lake", lake.path).stdout
    assert "error: broken_link  http://www.a.test/  http://www.a.test/hop: redirects to" in answer
