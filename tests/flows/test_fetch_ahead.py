"""A slow host holds up its level, and no other host."""

import threading

import pytest

from support.graphs import outcomes
from support.processes import background, cli, until
from support.web import page, plain, redirect


@pytest.fixture
def held(web):
    """A site that answers once `release` is set, with a shortcut into a chain of pages on another."""
    chain = web.site().tree(6, fanout=1)
    chain["/2"], chain["/moved"] = redirect("/moved"), page("/3")
    slow = web.site()
    slow.release = threading.Event()
    slow["/"] = lambda hit: slow.release.wait(60) and page(chain / "4", chain / "other")
    yield slow, chain
    slow.release.set()


def test_pages_show_at_once_are_kept_across_a_kill_and_get_their_depth_when_it_is_known(held, lake):
    slow, chain = held
    with background("crawl", slow.url, chain.url, "--lake", lake.path, "--max-depth", "none", "--delay", 0):
        until(lambda: "/5" in chain.requested)
        until(lambda: lake.sql(f"select depth from pages where url = '{chain / '5'}'") == [(5,)])
    assert "Fetched ahead of their level: 6 pages." in cli("status", "--lake", lake.path).stdout
    slow.release.set()
    found = outcomes(lake.crawl(slow, chain))
    assert (found[chain / "4"], found[chain / "5"]) == ((1, slow.url, 0, "fetched"), (2, chain / "4", 0, "fetched"))
    assert len(chain.pages_requested) == len(set(chain.pages_requested)) == 8


def test_under_a_budget_a_page_shows_once_it_is_settled_and_may_be_dropped(held, lake):
    slow, chain = held
    seen = []

    def look_and_release():
        until(lambda: len(chain.pages_requested) == 3)
        until(lambda: lake.sql("select count(*) from _live_pages") == [(3,)])
        seen.extend(lake.sql("select url from pages union select source_url from links"))
        slow.release.set()

    threading.Thread(target=look_and_release, daemon=True).start()
    summary = lake.crawl(slow, chain, max_pages_per_host=3).summary
    assert seen == [(chain.url,)]
    assert lake.states(chain) == dict.fromkeys(["/", "/4", "/other"], "fetched") | dict.fromkeys(
        ["/1", "/5"], "max_pages_per_host"
    )
    assert "outside the budget and not kept: 2 pages" in str(summary)
    assert set(lake.column("select source_url from links")) == {slow.url, chain.url, chain / "4"}


def test_a_seeds_redirects_widen_the_scope_without_waiting_for_other_seeds(held, web, lake):
    slow, _ = held
    moved = web.site({"/": page("/deep"), "/deep": lambda hit: slow.release.set() or page()})
    seed = web.site({"/": redirect("/hop"), "/hop": redirect(moved.url)})
    assert lake.crawl(slow, seed, timeout=20, retries=0).column("select distinct error from pages") == [None]
    assert moved.pages_requested == ["/", "/deep"]


def test_a_page_is_read_again_if_its_final_path_calls_for_another_request(held, web, lake):
    slow, _ = held
    quick = web.site({"/": page("/map.txt", "/more"), "/more": page("/in"), "/listed": page()})
    quick["/gate"] = redirect("/in", Set_Cookie="a=1")
    quick["/map.txt"] = plain(quick / "listed")
    quick["/in"] = lambda hit: page() if "cookie" in hit.headers else slow.release.set() or plain("", 403)
    slow.robots(f"Sitemap: {quick / 'map.txt'}")
    slow["/"] = lambda hit: slow.release.wait(60) and page(quick / "gate")
    pages = lake.crawl(slow, quick, sitemaps=True).by_url("pages")
    assert (pages[quick / "map.txt"]["kind"], pages[quick / "listed"]["depth"]) == ("sitemap", 1)
    assert (pages[quick / "in"]["status"], pages[quick / "in"]["parent_url"]) == (200, quick / "gate")
    assert lake.column("select count(*) from pages") == [len(pages)]


def test_a_level_whose_first_step_is_left_to_a_full_host_still_settles(web, lake):
    target = web.site({"/x": page()})
    full = web.site({"/": page("/1", "/2"), "/1": page(latency=1)})
    other = web.site({"/": page("/r"), "/r": redirect(target / "x")})
    lake.crawl(full, other, scope="any", max_pages_per_host=2)
    assert (lake.states(full)["/2"], lake.states(target)) == ("max_pages_per_host", {"/x": "fetched"})
