"""Hosts and the network go away in mid-crawl. fetch/test_outages.py has the many cases, on a fake clock."""

import shlex
import time

import pytest

import linklake
from support.formats import age_robots
from support.processes import cli, free_port
from support.web import page, plain, raw

HANG_UP = raw()


def cut_off(sites, is_down, answer=HANG_UP):
    """While `is_down` says so, the sites hang up on every request."""
    for site in sites:
        routes, default, site.routes = site.routes, site.default, {}
        site.default = lambda hit, routes=routes, default=default: (
            answer(hit) if is_down() else routes.get(hit.path, default)
        )


def test_a_short_outage_of_the_network_costs_no_page_and_is_held_against_nobody(web, lake):
    sites, late, began = [web.site().tree(12) for _ in range(3)], web.site({"/": page()}), []
    sites[0]["/2"] = page("/7", "/8", "/9", late.url)

    def is_down():
        if not began and sites[0].requested.count("/3"):
            began.append(time.monotonic())
        return began and time.monotonic() < began[0] + 3

    cut_off([*sites, late], is_down)
    summary = lake.crawl(*sites, scope="any", delay=0.05).summary
    assert (summary.state, summary.statuses, summary.skipped) == ("finished", {"ok": 37}, {})
    assert lake.column("select count(*) > 5 from requests where status is null") == [True]
    assert min(gap for site in sites for gap in site.gaps()) >= 0.05


def test_a_long_outage_pauses_the_crawl_and_disables_no_monitored_site(web, lake, tmp_path, fork_workers):
    sites, network = [web.site().tree(8) for _ in range(2)], {"goes": True}
    cut_off(sites, lambda: network["goes"] and all(len(site.hits) > 2 for site in sites))
    (listing := tmp_path / "sites.txt").write_text("\n".join(site.url for site in sites))
    settings = {"lake": lake.path, "allow_list": listing, "delay": 0.05, "patience": 1, "retries": 1}
    with pytest.raises(linklake.CrawlError, match="network seems to be down"):
        linklake.monitor(**settings)
    assert lake.sql("select state, stop_reason from crawls") == [("paused", "network")]
    assert set(lake.column("select state from all_urls")) == {"fetched", "pending"}
    assert lake.sql("select distinct crawl_enabled, error from sites") == [(True, None)]
    network["goes"] = False
    assert linklake.monitor(**settings, full_interval=0)[0].statuses["ok"] == 16
    network["goes"] = True  # before the next run's first request
    with pytest.raises(linklake.CrawlError, match="network seems to be down"):
        linklake.monitor(**settings)
    assert lake.sql("select distinct crawl_enabled, error from sites") == [(True, None)]


def test_a_host_that_stays_down_is_named_first(web, lake):
    dying, healthy = web.site().tree(8), web.site().tree(2)
    cut_off([dying], lambda: len(dying.hits) > 3)
    summary = lake.crawl(dying, healthy, patience=1, retries=1).summary
    assert "budget" not in str(summary)
    assert str(summary).startswith(f"Gave up on 1 host ({dying.host}), so pages are missing. Crawl 1 finished")
    assert lake.sql("select distinct status from pages") == [(200,)]
    assert lake.sql(f"select state from hosts where host = '{dying.host}'") == [("down",)]


def test_a_dead_link_costs_the_other_hosts_one_probe(web, lake):
    site = web.site({"/": page(dead := f"http://127.0.0.2:{free_port()}/")})
    lake.crawl(site, check_external=True, retries=0, workers=2)
    assert (site.requested, lake.column("select target_url from broken_links")) == (
        ["/robots.txt", "/", "/robots.txt"],
        [dead],
    )


def test_a_503_as_robots_txt_expires_costs_no_page_and_the_stored_rules_hold(web, lake):
    site, began = web.site().tree(12), []
    site.robots("User-agent: *\nDisallow: /11")
    lake.crawl(site, max_depth=0)
    age_robots(lake, 25 * 3600)

    def is_down():
        began.append(time.monotonic())
        return began[-1] < began[0] + 6

    cut_off([site], is_down, lambda hit: plain("busy", 503))
    summary = lake.crawl(site).summary
    assert (summary.statuses, summary.skipped) == ({"ok": 11}, {"robots": 1})


def test_the_patience_is_counted_over_runs_and_the_summary_says_how_to_fetch_the_rest(web, lake):
    dying, healthy, state = web.site().tree(8), web.site().tree(2), {"is_down": True}
    cut_off([dying], lambda: state["is_down"] and len(dying.hits) > 3)
    for _ in range(8):
        if lake.crawl(dying, healthy, patience=3, max_time=1.5, retries=1).summary.state == "finished":
            break
    assert lake.summary.given_up == (dying.host,)
    state["is_down"], fetched = False, lake.column("select url from pages")
    for site in (dying, healthy):
        site.hits.clear()
    cli(*shlex.split(lake.summary.next_command.partition("run: linklake ")[2]), "--delay", 0, "--max-time", "none")
    assert lake.column("select count(*) from pages where status = 200") == [10]
    assert not {site.origin + path for site in (dying, healthy) for path in site.pages_requested} & set(fetched)


def test_an_outage_that_is_over_before_it_can_be_told_breaks_no_page_that_was_good(web, lake):
    at_start, midway, broken = (web.site().tree(8) for _ in range(3))
    lake.crawl(at_start, midway, broken)
    for site in (at_start, midway, broken):
        site.hits.clear()
    cut_off([at_start], lambda: len(at_start.hits) < 2, lambda hit: plain("busy", 503))
    cut_off([midway], lambda: 2 < len(midway.hits) < 6, lambda hit: plain("origin down", 521))
    broken["/5"] = plain("a bug", 500)
    lake.crawl(at_start, midway, broken, retries=0)
    assert lake.sql("select url, change from changes") == [(broken / "5", "broken")]
    assert broken.requested.count("/5") == 2
