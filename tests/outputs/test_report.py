"""The report in a real browser, for a site that is crawled twice and then in part."""

import html

import pytest
from playwright.sync_api import sync_playwright

from linklake.analysis.connection import open_catalog
from linklake.fetch.render.chromium import launch_options
from linklake.lake.layout import Lake
from linklake.outputs.report.lists import Queries
from linklake.outputs.report.page import render
from linklake.outputs.report.text import link, share
from support.web import Reply, page, plain, redirect

HOME = "http://a.test"
MARKUP = "<img src=x onerror=alert(1)>"
SOURCES = [f"/s{n}" for n in range(17)]
GONE = [f"/gone{n}" for n in range(20)] + [f"/{'long' * 60}{n}" for n in range(2)]
FAR = "an-uncommonly-long-name-for-a-domain.test"
OPEN_ALL = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
MISFITS = """[...document.querySelectorAll('header *, main *')].filter(element =>
    element.getBoundingClientRect().right > innerWidth || parseFloat(getComputedStyle(element).fontSize) < 12
).map(element => element.outerHTML.slice(0, 100))"""


def report_of(lake):
    catalog = open_catalog(Lake(lake.path))
    with catalog.connection:
        return render(catalog)


@pytest.fixture(scope="module")
def site(module_web, module_lake):
    site = module_web.site({path: page("/cabins") for path in SOURCES}, name="a.test")
    site.routes |= {
        "/": page(*SOURCES, *GONE, "/odd", "/quiet", f"//{FAR}/", title=html.escape(MARKUP)),
        "/odd": Reply(f'<a href="/gone0">{html.escape(MARKUP)}</a><a href="/gone0">b</a><a href="/breaks">direct</a>'),
        "/quiet": page("/moved", "/"),
        "/moved": redirect("/breaks"),
        "/breaks": page(),
    }
    module_lake.crawl(site, proxy=module_web.proxy)
    site["/breaks"] = plain("", 410)
    module_lake.crawl(site, proxy=module_web.proxy)
    return site


@pytest.fixture(scope="module")
def report(site, module_lake):
    return report_of(module_lake)


@pytest.fixture(scope="module")
def show(chromium, tmp_path_factory):
    """Opens a report with every section unfolded, and checks that it asks for no other file."""
    path = tmp_path_factory.mktemp("report") / "report.html"

    def show(text, width=1200, unfold=True):
        path.write_text(text, encoding="utf-8")
        requests.clear()
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        tab.emulate_media(media="screen")
        tab.evaluate(OPEN_ALL if unfold else "0")
        assert requests == [path.as_uri()]
        return tab

    with sync_playwright() as playwright:
        tab, requests = playwright.chromium.launch(**launch_options()).new_page(), []
        tab.on("request", lambda request: requests.append(request.url))
        yield show


@pytest.fixture(scope="module")
def reports(report, site, module_web, module_lake):
    """Made before the browser starts, since Prefect cannot run inside Playwright's event loop."""
    again, findings = report_of(module_lake), module_lake.sql("select rule, url from audit")
    capped = Queries(open_catalog(Lake(module_lake.path))).url_lists("audit", cap=28)["broken_link"]
    module_lake.crawl(site, proxy=module_web.proxy, delay=0.6, max_time=1)
    return {"full": report, "again": again, "findings": findings, "capped": capped, "paused": report_of(module_lake)}


def paths(tab, selector):
    return [url.removeprefix(HOME) for url in tab.eval_on_selector_all(selector, "all => all.map(a => a.href)")]


def test_it_opens_with_the_audit_and_links_the_page_of_every_finding(reports, show):
    tab = show(reports["full"])
    assert tab.inner_text(".standing").startswith("Complete.")
    assert tab.get_attribute("section", "id") == "audit"
    shown = tab.eval_on_selector_all("#audit .fold li > a", "all => all.map(a => [a.closest('.fold').id, a.href])")
    assert sorted(map(tuple, shown)) == sorted(reports["findings"])


def test_each_broken_target_is_a_whole_link_above_all_its_sources(reports, show):
    tab = show(reports["full"])
    assert set(paths(tab, "#broken_link .group > p a")) == {"/cabins", "/breaks", "/moved", *GONE}
    assert sorted(paths(tab, "#broken_link .group:has(p a[href$=cabins]) li a")) == sorted(SOURCES)
    assert HOME + GONE[-1] in tab.inner_text("#broken_link")


def test_under_the_cap_no_target_crowds_out_another(reports):
    capped = reports["capped"]
    assert (capped.shown, capped.total, len(capped.groups), capped.groups[0].total) == (28, 42, 25, 17)


def test_what_changed_names_the_pages_that_link_to_a_newly_broken_url(reports, show):
    tab = show(reports["full"])
    assert (paths(tab, "#changes .group > p a"), paths(tab, "#changes li > a")) == (["/breaks"], ["/odd", "/quiet"])
    assert paths(tab, "#changes li .detail a") == ["/moved"]


def test_the_list_by_page_has_every_finding_and_the_worst_page_first(reports, show):
    tab = show(reports["full"])
    listed = tab.eval_on_selector_all(
        "#by_page li", "all => all.map(li => li.closest('.page').querySelector('a').href)"
    )
    assert sorted(listed) == sorted(url for _, url in reports["findings"])
    assert paths(tab, "#by_page .on_screen a")[:2] == ["/", "/odd"]


def test_each_figure_names_its_unit(reports, show):
    tab = show(reports["full"])
    assert tab.inner_text("#broken_link .count") == "42 findings on 20 pages, for 25 target URLs"
    assert "42 findings on 20 pages" in " ".join(tab.inner_text(".figures").split())
    assert tab.inner_text("#change_broken .count") == "1 target URL"


def test_an_opened_rule_shows_its_first_targets_and_folds_the_rest(reports, show):
    tab = show(reports["full"], unfold=False)
    tab.click("#broken_link > summary")
    assert tab.locator("#broken_link .group:visible").count() == 10
    tab.click("#broken_link >> text=15 more targets")
    assert tab.locator("#broken_link .group:visible").count() == 25


def test_printing_shows_what_is_folded(reports, show):
    tab = show(reports["full"], unfold=False)
    assert tab.locator("#audit .fold li:visible").count() == 0
    tab.emulate_media(media="print")
    assert tab.evaluate("[...document.querySelectorAll('li')].filter(li => !li.checkVisibility()).length") == 0
    assert tab.locator("li").count() > len(reports["findings"])


def test_on_a_phone_all_that_can_be_tapped_is_large_enough(reports, show):
    tab = show(reports["full"], 390)
    sizes = tab.eval_on_selector_all("a, summary", "all => all.map(e => Math.min(e.offsetWidth, e.offsetHeight))")
    assert min(sizes) >= 44


def test_a_rule_that_was_not_checked_is_not_shown_as_clean(reports, show):
    tab = show(reports["full"])
    assert "Orphan" in tab.inner_text("#not_checked")
    assert ("Orphan" in tab.inner_text("#clean"), "Mixed content" in tab.inner_text("#clean")) == (False, True)


def test_a_paused_recrawl_says_what_it_has_not_looked_at(reports, show):
    tab = show(reports["paused"])
    assert tab.inner_text(".standing").startswith("Incomplete.")
    assert (tab.locator("#clean").count(), tab.locator("#left_out_pending li").count() > 0) == (0, True)
    assert "not_revisited" not in tab.inner_text("#changes").partition("SQL")[0]
    assert tab.locator("#broken_link li, #not_rechecked li").count() == 42


@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize("name", ["full", "paused"])
def test_everything_fits_and_can_be_read(reports, show, name, width):
    assert show(reports[name], width).evaluate(MISFITS) == []


def test_markup_stays_text_and_two_reports_of_one_crawl_are_the_same(reports, show):
    tab = show(reports["full"])
    assert all(MARKUP in tab.inner_text(part) for part in ("#top_pages", "#broken_link"))
    assert FAR in tab.inner_text("#domain_graph .graph")
    assert tab.locator("img, script").count() == 0
    assert reports["full"] == reports["again"]


def test_only_web_addresses_become_links():
    assert "href" not in link("javascript:alert(1)")
    assert link('http://a.test/#"><b>').count("<") == 2


def test_a_share_is_not_rounded_to_nothing_or_all():
    assert [share(value) for value in (0, 0.0001, 0.004, 0.5, 0.9999, 1)] == [
        "0%",
        "<0.1%",
        "0.4%",
        "50%",
        ">99.9%",
        "100%",
    ]
