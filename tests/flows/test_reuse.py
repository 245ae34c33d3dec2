"""Crawls that the lake feeds or steers: --reuse, --seed-query and a list on standard input."""

import shlex
import subprocess
import time

import pytest

import linklake
from support.lakes import Crawled
from support.processes import cli, start
from support.web import Reply, in_turn, page, plain, raw, redirect

TIMES = "select url, fetched_at, elapsed_ms from {} order by url"


def uneven(web):
    outside = web.site({"/": page("/deeper"), "/deeper": page()})
    site = web.site({
        "/": page("/a", "/moved", "/gone", "/lost", "/busy", "/silent", "/a.pdf", "/big", "/cut", "/all", outside.url),
        "/a": page("/b", head='<link rel="stylesheet" href="/s.css"><meta name="robots" content="noarchive">'),
        "/b": page("/c"),
        "/c": page(),
        "/s.css": plain("a {}", media_type="text/css"),
        "/moved": redirect("/a"),
        "/gone": Reply("<title>Gone</title>", 410),
        "/lost": Reply("no", 404, {}),
        "/busy": in_turn(plain("", 503), page()),
        "/silent": in_turn(raw(), page()),
        "/cut": in_turn(raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>a"), page()),
        "/a.pdf": plain("%PDF", media_type="application/pdf"),
        "/big": page(text="x" * 3000),
        "/all": Reply("<p>a", 200, {"Content-Type": "text/html", "Vary": "*"}),
    })  # fmt: skip
    return site, outside


@pytest.mark.parametrize(
    ("change", "requested"),
    [
        ({"max_depth": 3}, {"/b", "/c"}),
        ({"scope": "any", "max_depth": 1}, {"outside /"}),
        ({"store": "application/pdf", "assets": True, "max_size": 9000}, {"/a.pdf", "/s.css", "/big"}),
    ],
)
def test_only_what_is_new_or_failed_is_requested_and_the_tables_are_a_fresh_crawls(
    web, lake, tmp_path, change, requested
):
    site, outside = uneven(web)
    for path in ("/silent", "/cut"):
        site[path] = unwrapped(site.routes[path])
    settings = {"max_depth": 1, "retries": 0, "max_size": 2000, "check_external": True, "patience": 0}
    first = lake.crawl(site, **settings).sql(TIMES.format("pages"))
    site.hits.clear(), outside.hits.clear()
    lake.crawl(site, **settings | change, reuse="1h")
    asked = [*site.requested, *(f"outside {path}" for path in outside.requested)]
    assert set(asked) - {"outside /deeper"} == requested | {"/busy", "/silent", "/cut", "/all"}
    assert lake.summary.reused == lake.summary.pages - len(asked)
    assert set(lake.sql(TIMES.format("pages where reused"))) <= set(first)
    fresh = Crawled(tmp_path / "fresh").crawl(site, **settings | change)
    assert lake.snapshot()[:3] == fresh.snapshot()[:3]


def unwrapped(route):
    """A route whose replies may be routes."""
    return lambda hit: reply(hit) if callable(reply := route(hit)) else reply


def test_an_answer_ages_from_its_request_and_is_not_reused_for_another_visitor(web, lake):
    site = web.site().tree(4)
    lake.crawl(site)
    fetched = time.time()
    assert lake.crawl(site, reuse=600, delay=30).summary.reused == 4  # and no pause is waited
    assert lake.crawl(site, reuse=time.time() - fetched).summary.reused == 0
    assert lake.crawl(site, reuse=600, header="Cookie: member=1").summary.reused == 0


def test_a_page_that_robots_txt_now_rules_out_is_not_reused(web, lake):
    site = web.site().tree(4)
    site.robots("User-agent: *\nDisallow: /1\n\nUser-agent: GPTBot\nDisallow: /2\n")
    assert lake.crawl(site).states(site)["/2"] == "fetched"
    states = lake.crawl(site, reuse="1h", obey=["GPTBot", "CCBot"]).states(site)
    assert states == {"/": "fetched", "/1": "robots", "/2": "robots", "/3": "fetched"}


@pytest.mark.parametrize("seeds", [1, 4])
def test_the_summary_names_a_command_that_goes_further(web, lake, seeds):
    site = web.site().tree(13)
    site["/1"] = in_turn(plain("", 500), site.routes["/1"])
    settings = {"max_depth": 1, "retries": 0, "traps": False, "exclude": ["-x", "it's"], "select": {"t": "a[b='c']"}}
    line = lake.crawl(*[site / f"?{n}" for n in range(seeds - 1)], site, **settings).summary.next_command
    assert line.startswith("To go further and retry the failures")
    site.hits.clear()
    assert "requesting the rest" not in cli(*shlex.split(line.partition(" run: linklake ")[2])).stdout
    assert sorted(site.requested) == sorted(f"/{n}" for n in (1, *range(4, 13)))
    assert lake.column("select count(distinct json_extract(settings, ['traps', 'exclude', 'select'])) from crawls") == [
        1
    ]


def test_no_command_is_written_out_for_an_extractor_that_is_a_function(web, lake):
    summary = lake.crawl(web.site().tree(3), max_depth=0, extractor=lambda page: None).summary
    assert "run the same command with --max-depth 1 --reuse 1d" in str(summary)


def test_typed_seeds_start_a_lake_that_the_query_then_adds_to(web, lake):
    site, settings = web.site().tree(2), {"seed_query": "select target_url from links", "max_depth": 0}
    assert [lake.crawl(site, **settings).summary.pages for _ in range(2)] == [1, 2]


def test_a_query_steers_the_next_crawl_which_resumes_with_the_same_seeds(web, lake):
    other = web.site().tree(8, latency=0.1)
    lake.crawl(web.site({"/": page(other.url)}))
    query = "select target_url, 1 from links where not internal union all select null, 2"
    assert lake.crawl(seed_query=query, max_time=0.2, header="X-Key: secret").summary.state == "paused"
    summary = lake.crawl(seed_query=query, header="X-Key: secret").summary
    assert (summary.crawl_id, summary.state, summary.pages) == (2, "finished", 8)
    assert not any("x-key" in hit.headers for hit in other.hits)  # a page named that host, and no user did


def test_a_query_cannot_open_the_private_network(web, lake):
    inside = web.site({"/": page()})
    public = web.site({"/": page(inside.url)}, name="public.test")
    lake.crawl(public, proxy=web.proxy)
    with pytest.raises(linklake.CrawlError, match="private"):
        lake.crawl(seed_query="select target_url from links")
    assert inside.hits == []


def test_a_query_can_only_read_and_its_values_are_never_files(web, lake, tmp_path):
    lake.crawl(site := web.site({"/": page()}))
    (listed := tmp_path / "seeds.txt").write_text(site.url)
    out = tmp_path / "out.csv"
    refused = {
        f"copy pages to '{out}'": "can only read",
        f"select url from pages; copy pages to '{out}'": "can only read",
        f"attach '{out}'": "can only read",
        f"explain analyze copy (select 1) to '{out}'": "can only read",
        f"from query('copy (select 1) to ''{out}'' ')": "--seed-query: ",
        f"from enable_logging(storage = 'file', storage_path = '{out}')": "--seed-query: ",
        "select nothing from pages": "nothing",
        "selec": "syntax error",
        "select url from pages where false": "gives no URL",
        f"select '{listed}'": "row 1: .* is no URL",
    }
    for query, message in refused.items():
        with pytest.raises(linklake.UsageError, match=message):
            lake.crawl(seed_query=query)
    assert (out.exists(), lake.column("select count(*) from crawls")) == (False, [1])


def test_a_list_comes_on_standard_input(web, lake):
    site = web.site().tree(3)
    command = ["crawl", "-", "--max-depth", 0, "--delay", 0, "--lake", lake.path]
    with start(*command, stdin=subprocess.PIPE, fork=False) as process:
        process.communicate(f"\ufeffurl,status\r\n{site / '1'},503\r\n{site / '2'},503\r\n", timeout=240)
    assert (process.returncode, site.pages_requested) == (0, ["/1", "/2"])
