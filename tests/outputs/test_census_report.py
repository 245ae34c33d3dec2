"""The demo's two censuses in the report and the notebook, checked against the words that describe its domains."""

import re
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

import linklake
from linklake import charts as show
from linklake.analysis.connection import open_catalog
from linklake.demo.domains import FIRST_EDITION, SECOND_EDITION
from linklake.demo.lake import census_demo
from linklake.fetch.render.chromium import launch_options
from linklake.lake.layout import Lake
from linklake.outputs.report.page import render
from support.forking import forked_workers
from support.formats import age_robots
from support.web import page, plain

NOT_LIVE = {
    "moved": "to",
    "parked": "parked",
    "blocked": "closed challenge",
    "error": "empty failing looping",
    "unreachable": "dead slow expired wrong-name untrusted",
}
MARKUP = "<img src=x onerror=alert(1)>"
MISFITS = """[...document.querySelectorAll('header *, main *')]
    .filter(element => element.getBoundingClientRect().right > innerWidth).map(element => element.outerHTML)"""


def described(edition, *states, suffix=""):
    sites = [set(re.split("[ :]", words)) for domain, words in edition.items() if domain.endswith(suffix)]
    return [words for words in sites if not states or state_of(words) in states]


def state_of(words):
    return next((state for state, signs in NOT_LIVE.items() if words & set(signs.split())), "live")


def having(sites, *words):
    return sum(bool(site & set(words)) for site in sites)


def report_of(lake):
    catalog = open_catalog(Lake(lake.path))
    with catalog.connection:
        return BeautifulSoup(catalog.read_within_limit(lambda: render(catalog)), "lxml")


def bars(report, question):
    """The denominator, and the domains by answer."""
    section = report.select_one(f"#census_{question}")
    numbers = {dt.text: int(dt.find_next("span").text.strip("()")) for dt in section.select("dt")}
    return int(re.match(r"Of the (\d+)", section.p.text)[1]), numbers


@pytest.fixture(scope="module")
def demo(module_lake):
    with forked_workers():
        for _ in range(2):
            census_demo(lake=module_lake.path, delay=0, workers=1)
    return module_lake


@pytest.fixture(scope="module")
def report(demo):
    return report_of(demo)


@pytest.fixture(scope="module")
def census(demo):
    with linklake.connect(demo.path) as connection:
        return show.Census(connection)


def test_a_census_is_complete_despite_its_dead_domains_and_has_no_audit(report):
    assert report.select_one(".standing").text.split() == ["Complete.", "Crawl", "2", "finished."]
    assert not report.select("#audit, script")
    assert "72 rows and 70 domains" in report.select_one("#census").text


def test_states_count_each_domain_once(report):
    assert bars(report, "states") == (70, Counter(map(state_of, described(SECOND_EDITION))))
    total, failures = bars(report, "failures")
    assert total == sum(failures.values()) == len(described(SECOND_EDITION, *NOT_LIVE))
    assert failures["unreachable: timeout"] == having(described(SECOND_EDITION), "slow")


@pytest.mark.parametrize(
    ("question", "answer", "word"),
    [
        ("platforms", "WordPress", "wordpress"),
        ("platforms", "Shopify", "shopify"),
        ("servers", "Cloudflare", "cloudflare"),
        ("trackers", "Matomo", "matomo"),
        ("other_technologies", "jQuery", "jquery"),
        ("third_parties", "googletagmanager.com", "tags"),
        ("https", "plain http", "http"),
        ("https", "https with HSTS", "hsts"),
        ("languages", "de", "de"),
        ("llms_txt", "has one", "llms"),
        ("security_txt", "has one", "security"),
    ],
)
def test_a_share_of_the_live_domains(report, census, question, answer, word):
    live = described(SECOND_EDITION, "live")
    total, numbers = bars(report, question)
    assert (total, numbers[answer]) == (len(live), having(live, word))
    shares = census.shares[question]
    for suffix in (".example", ".test", ".invalid"):
        live, tally = described(SECOND_EDITION, "live", suffix=suffix), shares.by_suffix[suffix]
        assert (tally.total, tally.domains[answer]) == (len(live), having(live, word))
    editions = [described(edition, "live") for edition in (FIRST_EDITION, SECOND_EDITION)]
    over_time = [(tally.total, tally.domains[answer]) for tally in shares.over_time.values()]
    assert over_time == [(len(live), having(live, word)) for live in editions]


def test_agents_and_certificates(report):
    sites = described(SECOND_EDITION, "live", "blocked")
    total, blocked = bars(report, "agents")
    assert (total, blocked["GPTBot"]) == (len(sites), having(sites, "no-ai", "no-gptbot", "closed"))
    assert (blocked["Bingbot"], "Googlebot" in blocked) == (having(sites, "closed"), False)
    assert len(report.select("#census_blockers li")) == having(sites, "no-ai", "no-gptbot")
    _, certificates = bars(report, "certificates")
    for answer, word in [("cert_expired", "expired"), ("ends within 14 days", "ending")]:
        assert certificates[answer] == having(described(SECOND_EDITION), word)


def test_the_changes_are_listed(report):
    died = [link["href"] for link in report.select("#census_died a")]
    assert died == ["https://dairy.example/", "https://hostel.example/", "https://taller.invalid/"]
    assert "Google Analytics → Matomo" in report.select_one("#census_technology_changed").text


def test_the_sql_that_is_shown_runs(report, demo):
    assert all(demo.sql(pre.text) for pre in report.select("pre"))


def test_a_chart_names_its_denominator(census):
    title = census.chart("platforms").to_dict()["title"]
    assert title["subtitle"][0].startswith(f"Of the {len(described(SECOND_EDITION, 'live'))} domains that are live")


def test_it_fits_a_phone(report, chromium):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(**launch_options()).new_page(viewport={"width": 390, "height": 800})
        tab.set_content(str(report))
        tab.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert tab.evaluate(MISFITS) == []


def test_a_crawl_gains_the_section_only_with_a_census(web, lake):
    scripts = "".join(f'<script src="//cdn{number}.test/a.js"></script>' for number in range(20))
    site = web.site({"/": page(head=scripts)}, name="a.test")
    assert not report_of(lake.crawl(site, proxy=web.proxy)).select("#census")
    with linklake.connect(lake.path) as connection:
        assert "run `linklake census domains.csv`" in repr(show.Census(connection).standing())
    lake.census(site.url, proxy=web.proxy)
    site.robots(f"User-agent: *\nDisallow: /{MARKUP}")
    age_robots(lake, 2 * 86400)
    report = report_of(lake.crawl(site, proxy=web.proxy, census=True))
    assert report.select("#audit") and not report.select("img")
    assert MARKUP in report.select_one("#census_robots_changed").text
    assert "The commonest 15 of 20 are shown." in report.select_one("#census_third_parties").text


def test_what_is_not_known_is_in_no_denominator(web, lake):
    web.site({"/": page(), "/llms.txt": plain("# A\n")}, name="a.test")
    web.site({"/": page()}, name="blog.a.test").robots("User-agent: *\nDisallow: /llms.txt")
    web.site({"/": plain("no page")}, name="b.test").robots("User-agent: *\nDisallow: /llms.txt")
    report = report_of(lake.census("a.test", "http://a.test/", "blog.a.test", "b.test", proxy=web.proxy, retries=0))
    assert bars(report, "states") == (3, {"live": 3})
    assert bars(report, "llms_txt") == (1, {"has one": 1})
    assert bars(report, "platforms") == bars(report, "third_parties") == (2, {})


def test_a_paused_census_says_so_first(web, lake):
    seeds = [web.site({"/": page()}, name=f"{name}.test").url for name in "ab"]
    report = report_of(lake.census(*seeds, proxy=web.proxy, delay=20, max_time=1))
    standing = " ".join(report.select_one(".standing").text.split())
    assert standing.startswith("Incomplete. Crawl 1 was paused")
    assert standing.endswith("Not visited: 2 of the 2 domains.")
    assert report.select_one(".figures dd").text == "?"
