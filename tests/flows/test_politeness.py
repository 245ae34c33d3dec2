"""What the server's own log says of us."""

import itertools
import json

import pytest

from support.processes import until
from support.web import Reply, gaps, in_turn, page, plain, raw, redirect


def test_no_host_gets_two_requests_closer_than_its_pause(web, lake, monkeypatch):
    monkeypatch.setattr("linklake.workers.pools.PARSERS_PER_FETCHER", 1)
    sites = [web.site().tree(9, fanout=2) for _ in range(6)]
    sites[0].robots("User-agent: *\nCrawl-delay: 0.3\nDisallow: /2")
    other_port = web.site(host=sites[1].host).tree(3)
    for site in sites[2:]:  # some of these share a worker with the target, and some do not
        site["/robots.txt"] = redirect(sites[1] / "rules")
    sites[1]["/rules"] = plain("User-agent: *\nDisallow: /8")
    lake.crawl(*sites, other_port, delay=0.15, workers=3)
    hosts = {row["host"]: row for row in lake.rows("from hosts")}
    for host, row in hosts.items():
        hits = [hit for site in web.sites for hit in site.hits if hit.host == host]
        assert (row["requests"], row["pauses_cut_short"], row["state"]) == (len(hits), 0, "done")
        assert (0.3 if host == sites[0].host else 0.15) == row["pause"] <= row["shortest_pause"] <= min(gaps(hits))
    assert len(hosts) == 6
    lake.crawl(sites[0], delay=0.15, max_depth=0)
    assert min(sites[0].gaps()) >= 0.3
    assert min(gaps(sites[1].hits + other_port.hits)) >= 0.15
    assert all(min(site.gaps()) >= 0.15 and "/7" in site.requested for site in sites)
    assert "/2" not in sites[0].requested
    assert all("/8" not in site.requested for site in sites[2:])
    assert all(site.requested.count("/robots.txt") == 1 for site in sites)


@pytest.mark.slow
def test_robots_statuses(web, lake):
    sites = {status: web.site({"/": page(), "/robots.txt": plain("", status)}) for status in (401, 403, 404, 429, 500)}
    silent = web.site({"/": page(), "/robots.txt": raw()})
    flaky = web.site({"/": page(), "/robots.txt": in_turn(plain("", 503), plain(""))})
    slow = web.site({"/": page(), "/robots.txt": plain("User-agent: *\nCrawl-delay: 61")})
    lake.crawl(*sites.values(), silent, flaky, slow, retries=1)
    assert all(lake.states(site) == {"/": "fetched"} for site in (sites[401], sites[403], sites[404], flaky))
    for site in (sites[429], sites[500], silent):
        assert (site.requested, lake.states(site)) == (["/robots.txt"] * 2, {"/": "robots_unreachable"})
    assert lake.states(slow) == {"/": "crawl_delay"}

    silent.robots("")  # a failure holds for one run only
    assert lake.crawl(silent).states(silent) == {"/": "fetched"}


def test_robots_is_followed_for_five_redirects_and_guards_each_hop_of_a_page(web, lake):
    site = web.site({"/": page("/r", "/cookie"), "/r": redirect("/staff"), "/robots.txt": redirect("/1")})
    site["/cookie"] = redirect("/staff/2", Set_Cookie="a=1")
    site.routes |= {f"/{n}": redirect(f"/{n + 1}") for n in range(1, 5)} | {"/5": plain("User-agent: *\nDisallow: /st")}
    lake.crawl(site)
    assert not [path for path in site.requested if path.startswith("/staff")]
    assert lake.by_url("urls")[site / "staff"]["detail"] == "robots.txt line 2: Disallow: /st"


@pytest.mark.slow
def test_robots_is_read_again_after_a_day_or_for_another_agent(web, lake):
    site = web.site({"/": page()})
    lake.crawl(site)
    (book,) = (lake.path / "hosts").iterdir()
    entry = json.loads(book.read_text())
    entry["hosts"][site.host]["robots"][site.origin]["read_at"] -= 24 * 3600
    book.write_text(json.dumps(entry))
    lake.crawl(site).crawl(site, user_agent="otherbot/2", contact="me@example.org")
    assert site.requested.count("/robots.txt") == 3
    assert site.hits[0].headers["user-agent"] == "linklake/0.3.0"
    assert (site.hits[-1].headers["user-agent"], site.hits[-1].headers["from"]) == ("otherbot/2", "me@example.org")


def test_retries_back_off_and_retry_after_pauses_the_whole_host(web, lake):
    failing = web.site({"/": page("/500", "/404"), "/500": plain("", 500)})
    busy = web.site({"/": page("/busy", "/next"), "/busy": Reply("", 429, {"Retry-After": "1"})})
    pages = lake.crawl(failing, busy).by_url("pages")
    assert (pages[failing / "500"]["attempts"], pages[failing / "404"]["attempts"]) == (3, 1)
    assert failing.gaps()[2] >= 0.5
    assert failing.gaps()[3] >= 1.0
    assert busy.pages_requested == ["/", "/busy", "/busy", "/busy", "/next"]
    assert min(busy.gaps()[2:]) >= 1.0


def most_at_once(sites):
    hits = [hit for site in sites for hit in site.hits]
    steps = sorted([(hit.start, 1) for hit in hits] + [(hit.end, -1) for hit in hits])
    return max(itertools.accumulate(step for _, step in steps))


@pytest.mark.slow
def test_threads_and_per_host_bound_the_requests_in_flight(web, lake):
    sites = [web.site().tree(4, latency=0.2) for _ in range(6)]
    lake.crawl(*sites, threads=4, workers=2)
    assert 1 < most_at_once(sites) <= 4
    assert most_at_once(sites[:1]) == 1

    wide = web.site().tree(10, fanout=9, latency=0.3)
    lake.crawl(wide, per_host=3)
    assert (most_at_once([wide]), wide.requested.count("/robots.txt")) == (3, 1)


def test_the_rate_holds_for_all_hosts_together(web, lake):
    sites = [web.site().tree(4) for _ in range(6)]
    lake.crawl(*sites, rate=10)
    starts = sorted(hit.start for site in sites for hit in site.hits)
    assert len(starts) == 30
    assert all(later - earlier > 0.9 for earlier, later in zip(starts, starts[12:], strict=False))


def test_a_slow_host_holds_up_nobody_in_its_level(web, lake):
    quick = web.site().tree(8, fanout=7)

    def wait_for_the_other(hit):
        until(lambda: len(quick.pages_requested) == 8, 20)
        return page()

    slow = web.site({"/": page("/slow"), "/slow": wait_for_the_other})
    assert lake.crawl(slow, quick, workers=1, retries=0).by_url("pages")[slow / "slow"]["status"] == 200


@pytest.mark.slow
def test_a_raised_pause_outlasts_a_restart(web, lake):
    site = web.site().tree(3)
    site["/2"] = in_turn(plain("", 429), page())
    assert lake.crawl(site).sql("select throttled from hosts") == [(1,)]
    site.hits.clear()
    lake.crawl(site)
    assert min(site.gaps()) > 0.4


def test_the_hosts_of_one_domain_share_a_limit(web, lake):
    sites = [web.site({"/": page()}, name=f"h{n}.shop.co.uk") for n in range(9)]
    others = [web.site({"/": page()}, name=f"shop{n}.co.uk") for n in range(9)]
    lake.crawl(*sites, *others, proxy=web.proxy, delay=0.3, per_server=4)

    def most_in_one_pause(sites):
        starts = [hit.start for site in sites for hit in site.hits]
        return max(sum(0 <= other - start < 0.3 for other in starts) for start in starts)

    assert most_in_one_pause(sites) <= 4 < most_in_one_pause(others)  # the proxy's address does not count


@pytest.mark.slow
def test_a_host_that_only_a_redirect_of_robots_leads_to_gets_the_pause_that_it_is_owed(web, lake):
    strict = web.site({"/": Reply("", 429, {"Retry-After": "4"}), "/rules": plain("")})
    lake.crawl(strict, web.site({"/": page()}), retries=0)
    lake.crawl(web.site({"/": page(), "/robots.txt": redirect(strict / "rules")}))
    assert (strict.requested[-1], strict.gaps()[-1] >= 4) == ("/rules", True)
