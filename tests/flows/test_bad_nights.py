"""Between two good crawls of an unchanged site, one meets a maintenance page, a block, a login or an outage."""

import itertools
import secrets
import shutil
from urllib.parse import quote

import duckdb
import pytest

import linklake
from linklake import CrawlError
from linklake.analysis.audit.changes import FindingChanges
from linklake.analysis.connection import open_catalog
from linklake.analysis.pruning import prune
from linklake.lake.layout import Lake
from support.lakes import Crawled
from support.listings import cached
from support.processes import cli
from support.web import Reply, page, plain, raw, redirect

PAGES, SETTINGS = 40, {"patience": 0.3, "retries": 1}
ids = itertools.count(7_000_000, 7919)


def maintenance(hit):
    return Reply("<title>Wartungsarbeiten</title><h1>Wir sind gleich wieder da</h1><p>Bitte haben Sie etwas Geduld.")


def maintenance_in_the_template(hit):
    return page(
        "/", "/1", "/2", title="メンテナンス中", text=f"ただいまメンテナンス中です。{hit.path} は後ほどご覧ください。"
    )


def bot_check(hit):
    script = f"<script>solve('{next(ids):x}')</script>"
    return Reply(f"<title>Проверка</title>{script}<p>Проверяем ваш браузер. Запрос {next(ids)}, адрес {hit.path}")


def login(hit):
    form = page("/help", title="Sign in", text="<form><input type=password></form>")
    return form if hit.path.startswith("/login") else redirect(f"/login?next={quote(hit.path, safe='')}")


# What every URL answers, and after how many good pages.
NIGHTS = {
    "maintenance": (maintenance, 0),
    "maintenance in the template": (maintenance_in_the_template, 0),
    "maintenance later": (maintenance, 15),
    "bot check": (bot_check, 15),
    "bot check near the end": (bot_check, PAGES - 2),
    "403": (lambda hit: plain("no", 403), 15),
    "403 at once": (lambda hit: plain("no", 403), 0),
    "404 at once": (lambda hit: plain("no", 404), 0),
    "login": (login, 0),
    "login later": (login, 2),
    "503": (lambda hit: plain("busy", 503), 0),
    "500 later": (lambda hit: plain("oops", 500), 6),
}


class Nights:
    """Makes a site give that answer for all URLs, after so many good ones."""

    def __init__(self, site):
        self.site, self.routes, self.default = site, site.routes, site.default
        self.routes |= {path: cached(reply) for path, reply in self.routes.items()}

    def bad(self, answer, after=0, until=10**9):
        seen = itertools.count()

        def route(hit):
            is_bad = hit.path != "/robots.txt" and after <= next(seen) < until
            reply = answer if is_bad else self.routes.get(hit.path, self.default)
            return reply(hit) if callable(reply) else reply

        self.site.routes, self.site.default = {}, route

    def good(self):
        self.site.routes, self.site.default = self.routes, self.default


@pytest.fixture(scope="module")
def first(module_web, module_lake):
    sites = module_web.site().tree(PAGES), module_web.site().tree(4)
    nights = Nights(sites[0])
    return module_lake.crawl(*sites, **SETTINGS), sites, nights


@pytest.fixture
def crawled(first, tmp_path):
    """A lake with one good crawl of two sites, and the nights of the first."""
    lake, sites, nights = first
    yield Crawled(shutil.copytree(lake.path, tmp_path / "lake")), sites, nights
    nights.good()


def changes(lake):
    return lake.sql("select url, change from changes order by url")


def findings_changed(lake):
    return FindingChanges(open_catalog(Lake(lake.path))).counts


def sites_for(web, names, pages):
    """A site for each of these nights, since they can share a crawl."""
    nights = {name: Nights(web.site().tree(pages)) for name in names}
    return nights, [each.site for each in nights.values()]


def turn_bad(nights):
    for name, each in nights.items():
        each.bad(*NIGHTS[name])


def turn_good(nights):
    for each in nights.values():
        each.good()


def once_each(sites, change):
    return sorted((site.url, change) for site in sites)


def test_a_site_that_could_not_be_seen_is_one_change_and_keeps_its_pages(web, lake):
    (nights, sites), other = sites_for(web, NIGHTS, PAGES), web.site().tree(4)
    lake.crawl(*sites, other, **SETTINGS)
    turn_bad(nights)
    summary = lake.crawl(*sites, other, **SETTINGS).summary
    assert any(site.host in str(summary).splitlines()[0] for site in sites)
    results = dict(lake.sql("select site, result from site_results"))
    assert results.pop(other.origin) == "whole"
    assert {name: results[each.site.origin] for name, each in nights.items()} == {
        name: "down" if name[0] == "5" else "turned_away" for name in nights
    }
    assert changes(lake) == once_each(sites, "site_unavailable")
    assert not findings_changed(lake)

    prune(Lake(lake.path), 1)
    assert lake.column("select count(*) from all_pages where crawl_id = 1") == [len(sites) * PAGES + 4]
    turn_good(nights)
    assert changes(lake.crawl(*sites, other, **SETTINGS)) == once_each(sites, "site_back")
    assert not findings_changed(lake)
    prune(Lake(lake.path), 1)
    assert lake.column("select crawl_id from crawls") == [3]


def at_the_root(others):
    return lambda hit: maintenance(hit) if hit.path == "/" else others


def test_a_refusal_is_told_in_any_form_and_behind_a_seeds_redirect(web, lake):
    statuses = itertools.cycle([403, 429, 521, 522, 451, 500, 525])
    forms = [
        (plain("Maintenance"), 0),
        (plain("{}", 200, "application/json"), 4),
        (Reply("", 204, {}), 0),
        (raw(), 4),
        (at_the_root(redirect("/?next=back")), 0),
        (at_the_root(plain("", 403)), 0),
        (at_the_root(plain("", 503)), 0),
        (lambda hit: plain("", next(statuses)), 4),
        (lambda hit: redirect(hit.path, 301), 0),
        (lambda hit: redirect(f"/login?next={hit.path}", 301), 0),
        (lambda hit: redirect(f"/check/{secrets.token_hex(16)}"), 0),
    ]
    sites, entered = [web.site().tree(14) for _ in forms], [web.site().tree(14) for _ in range(3)]
    for site in entered:
        site["/en/"], site["/"] = site.routes["/"], redirect("/en/")
    nights, relaunched = [Nights(site) for site in sites + entered[:2]], web.site().tree(14)
    lake.crawl(*sites, *entered, relaunched, **SETTINGS)
    for each, form in zip(nights, [*forms, (maintenance_in_the_template, 0), (login, 0)], strict=True):
        each.bad(*form)
    new = {f"/new{n}": page(title=f"new {n}") for n in range(12)}
    relaunched.routes, relaunched.default = new | {"/": page(*new, title="All new")}, plain("no such key", 403)

    found = changes(lake.crawl(*sites, *entered, relaunched, **SETTINGS))
    assert [row for row in found if not row[0].startswith(relaunched.url)] == sorted(
        (each.site.url, "site_unavailable") for each in nights
    )
    assert (relaunched / "new0", "added") in found
    assert entered[2].host not in lake.column("select host from requests where purpose = 'control'")


def test_a_bad_night_is_told_where_a_bare_seed_has_fallen_back_and_redirected(web, lake):
    bare, site = web.site(name="shop.test"), web.site(name="www.shop.test").tree(9)
    bare["/"] = redirect(site.url, 301)
    nights = Nights(bare), Nights(site)
    lake.crawl("shop.test", proxy=web.proxy, **SETTINGS)
    for each in nights:
        each.bad(maintenance)
    with pytest.raises(CrawlError, match="turned away"):
        lake.crawl("shop.test", proxy=web.proxy, **SETTINGS)
    assert [change for _, change in changes(lake)] == ["site_unavailable"]


def test_nothing_is_removed_or_fixed_behind_a_page_or_a_sitemap_that_was_not_read(web, lake):
    site = web.site().tree(20)
    site.routes |= {f"/listed{n}": page(title=f"listed {n}", text=f"only {n}") for n in range(4)}
    entries = "".join(f"<url><loc>{site.url}listed{n}</loc></url>" for n in range(4))
    site["/sitemap.xml"] = sitemap = plain(f"<urlset>{entries}</urlset>", 200, "application/xml")
    lake.crawl(site, sitemaps=True)
    site["/1"], site["/2"], site["/sitemap.xml"] = plain("", 408), plain("", 500), raw(sitemap.encode()[:-80])
    assert {change for _, change in changes(lake.crawl(site, sitemaps=True, **SETTINGS))} == {"broken", "not_revisited"}
    assert "fixed" not in findings_changed(lake)
    site["/sitemap.xml"] = page(title="Back soon")
    assert not {"added", "removed"} & {change for _, change in changes(lake.crawl(site, sitemaps=True, **SETTINGS))}
    site["/sitemap.xml"] = sitemap
    assert not {"added", "removed"} & {change for _, change in changes(lake.crawl(site, sitemaps=True, **SETTINGS))}


def test_what_really_changed_shows_on_the_bad_nights_and_after_them(crawled, monkeypatch):
    lake, (site, other), nights = crawled
    monkeypatch.setitem(other.routes, "/3", plain("gone", 404))
    nights.bad(maintenance)
    assert changes(lake.crawl(site, other, **SETTINGS)) == sorted(
        [(site.url, "site_unavailable"), (other / "3", "broken")]
    )
    nights.bad(bot_check, 5)
    assert changes(lake.crawl(site, other, **SETTINGS)) == [(site.url, "site_unavailable")]
    prune(Lake(lake.path), 1)
    nights.good()
    monkeypatch.setitem(site.routes, "/30", page("/", "/new", title="rewritten"))
    monkeypatch.setitem(site.routes, "/new", page())
    expected = [(site.url, "site_back"), (site / "30", "changed"), (site / "new", "added")]
    assert changes(lake.crawl(site, other, **SETTINGS)) == expected


def test_pages_that_really_turn_alike_are_changes(web, lake):
    cases = [
        (plain("no", 403), "broken", range(20, 29)),
        (plain("no", 403), "broken", range(13, PAGES)),
        (plain("no", 404), "broken", range(13, PAGES)),
        (redirect("/"), "changed", range(PAGES - 9, PAGES)),
    ]
    sites, expected = [Nights(web.site().tree(PAGES)).site for _ in cases], []
    lake.crawl(*sites, **SETTINGS)
    for site, (answer, change, numbers) in zip(sites, cases, strict=True):
        site.routes |= {f"/{number}": answer for number in numbers}
        expected += [(site / str(number), change) for number in numbers]
    assert changes(lake.crawl(*sites, **SETTINGS)) == sorted(expected)
    assert lake.column("select distinct result from site_results") == ["whole"]
    assert max(lake.column("select count(*) from requests where purpose = 'control' group by site_of(url)")) <= 12


def test_a_section_that_still_works_is_never_missed_by_chance(web, lake):
    """Each site has other URLs, so a random sample would miss the open section on some."""
    paths = [f"/{section}/{n}" for section, count in (("open", 8), ("shop", 32)) for n in range(count)]
    pages = {path: page(title=f"page {path}", text=path) for path in paths}
    sites = [web.site(pages | {"/": page(*paths)}) for _ in range(12)]
    lake.crawl(*sites, **SETTINGS)
    for site in sites:
        site.routes |= dict.fromkeys(paths[8:], plain("no", 403))
    assert lake.crawl(*sites, **SETTINGS).column("select distinct result from site_results") == ["whole"]


def test_a_new_title_on_all_pages_is_a_real_change_however_alike_they_are(web, lake):
    def edition(title):
        links = {"/": range(1, 9), **{f"/{n}": [] for n in range(1, 9)}}
        return {
            at: Reply(f"<title>{title}</title>" + "".join(f"<a href=/{n}>more</a>" for n in links[at])) for at in links
        }

    lake.crawl(site := web.site(edition("Old")))
    site.routes = edition("New")
    assert [change for _, change in changes(lake.crawl(site, **SETTINGS))] == ["changed"] * 9


def test_a_block_is_told_on_a_site_whose_pages_all_have_its_title(web, lake):
    pages = {f"/{n}": page(text=f"text {n}") for n in range(9)}
    nights = Nights(site := web.site(pages | {"/": page(*pages)}))
    lake.crawl(site)
    nights.bad(page(text="Back soon"))
    with pytest.raises(CrawlError, match=r"turned (the crawler )?away"):
        lake.crawl(site, **SETTINGS)
    assert changes(lake) == [(site.url, "site_unavailable")]


def test_a_lost_login_is_told_though_some_pages_are_public(web, lake):
    nights = Nights(site := web.site().tree(9, fanout=8))
    lake.crawl(site)
    nights.bad(lambda hit: nights.routes[hit.path](hit) if hit.path in ("/2", "/7") else login(hit))
    with pytest.raises(CrawlError, match=r"a redirect to .*/login"):
        lake.crawl(site, **SETTINGS)
    assert changes(lake) == [(site.url, "site_unavailable")]


def test_a_new_start_page_that_links_to_less_is_a_real_change(crawled, monkeypatch):
    lake, (site, other), _ = crawled
    monkeypatch.setitem(site.routes, "/", page(title="All new", text="We have changed everything."))
    found = dict(changes(lake.crawl(site, other, **SETTINGS)))
    assert found == {site.url: "changed"} | {site / str(number): "removed" for number in range(1, PAGES)}


def test_a_site_that_comes_back_within_the_patience_loses_nothing(web, lake):
    nights, sites = sites_for(web, ["maintenance", "login", "403"], PAGES)
    lake.crawl(*sites)
    for name, each in nights.items():
        each.bad(NIGHTS[name][0], 10, until=18)
    assert changes(lake.crawl(*sites, patience=60)) == []
    assert lake.sql("select count(*), max(status) from pages") == [(3 * PAGES, 200)]


def test_an_unchanged_site_gets_no_control_request(crawled):
    lake, sites, _ = crawled
    assert lake.crawl(*sites).column("select distinct purpose from requests where purpose <> 'robots'") == ["page"]


def test_a_first_crawl_that_is_blocked_on_the_way_stores_no_block_page(web, lake):
    Nights(site := web.site().tree(PAGES)).bad(bot_check, 15)
    with pytest.raises(CrawlError, match="turned the crawler away"):
        lake.crawl(site, **SETTINGS)
    assert lake.sql("select count(*), bool_and(title ^@ 'page') from pages") == [(15, True)]


@pytest.mark.parametrize("names", [["maintenance", "403", "login"], ["503"]])
def test_a_run_that_sees_no_site_fails_and_the_next_finds_no_change(web, lake, names):
    nights, sites = sites_for(web, names, 20)
    lake.crawl(*sites)
    turn_bad(nights)
    with pytest.raises(CrawlError, match=sites[0].host):
        lake.crawl(*sites, **SETTINGS)
    assert changes(lake) == once_each(sites, "site_unavailable")
    prune(Lake(lake.path), 1)
    turn_good(nights)
    assert changes(lake.crawl(*sites)) == once_each(sites, "site_back")


def test_no_gate_passes_and_the_report_names_the_site_first(crawled, tmp_path):
    lake, (site, other), nights = crawled
    nights.bad(bot_check, 15)
    with pytest.raises(CrawlError, match=site.host):
        lake.crawl(site, other, fail_on="broken", **SETTINGS)
    for command in (["diff", "--fail-on", "broken"], ["audit", "--fail-on", "error"]):
        assert site.host in cli(*command, "--lake", lake.path, status=1).stderr
    assert site.host in cli("audit", "--lake", lake.path).stdout.splitlines()[0]
    cli("report", "--lake", lake.path, "--out", report := tmp_path / "report.html")
    body = report.read_text().partition("<header")[2]
    assert body.index("turned the crawler away") < body.index('id="audit"')


def test_monitor_names_a_site_that_it_could_not_see_and_keeps_its_pages(web, lake, tmp_path, fork_workers, caplog):
    nights, sites = sites_for(web, ["maintenance", "bot check", "login", "503"], 20)
    (listing := tmp_path / "sites.txt").write_text("\n".join(site.url for site in [*sites, web.site().tree(3)]))
    settings = {"lake": lake.path, "allow_list": listing, "delay": 0, "workers": 1, "full_interval": 0} | SETTINGS
    linklake.monitor(**settings)
    turn_bad(nights)
    linklake.monitor(**settings)
    assert any(f"Not seen: {site.origin}" in caplog.text for site in sites)
    assert changes(lake) == once_each(sites, "site_unavailable")
    prune(Lake(lake.path), 1)
    assert lake.column("select count(*) from pages where status = 200 and title ^@ 'page'") == [4 * 20 + 3]
    turn_good(nights)
    linklake.monitor(**settings)
    assert changes(lake) == once_each(sites, "site_back")


def test_a_pruned_crawl_cannot_be_compared(crawled):
    lake, sites, _ = crawled
    prune(Lake(lake.crawl(*sites).path), 1)
    for condition in ("true", "change = 'added'", "change = 'removed' and url ^@ 'http'"):
        with pytest.raises(duckdb.Error, match="no crawl 1"):
            lake.sql(f"select count(*) from changes_between(1, 2) where {condition}")
