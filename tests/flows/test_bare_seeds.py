"""Bare domains and start pages, with no proxy between."""

import socket

import pytest

import linklake
from linklake import CrawlError, UsageError
from support.certificates import Authority
from support.forking import forked_workers
from support.processes import free_port, until
from support.web import page, plain, raw


def bare(site):
    return site.origin.partition("://")[2]


def test_failures_are_told_apart_and_the_connection_is_described(web, lake, tmp_path):
    authority = Authority(tmp_path)
    contexts = {
        None: authority.context("127.0.0.1"),
        "cert_expired": authority.context("127.0.0.1", days=-1),
        "cert_wrong_name": authority.context("other.test"),
        "cert_untrusted": Authority(tmp_path, "Stranger").context("127.0.0.1"),
    }
    seeds = {failure: bare(web.site({"/": page()}, host="127.0.0.1", tls=tls)) for failure, tls in contexts.items()}
    for failure, route in {"reset": raw(), "bad_reply": raw(b"SSH-2.0\r\n")}.items():
        (site := web.site()).default = route
        seeds[failure] = site.url
    with socket.create_server(("127.0.0.2", 0)) as deaf:
        seeds |= {"timeout": f"127.0.0.2:{deaf.getsockname()[1]}", "refused": f"127.0.0.3:{free_port()}"}
        lake.crawl(*seeds.values(), census=True, ca_bundle=authority.bundle, timeout=1, retries=0)
    assert lake.column("select failure from census") == list(seeds)
    assert lake.sql("select state, address, ipv6, cert_issuer from census limit 2") == [
        ("live", "127.0.0.1", False, "Test Authority"),
        ("unreachable", "127.0.0.1", False, "Test Authority"),
    ]


@pytest.mark.parametrize(
    ("code", "failure"),
    [("Name or service not known", "no_such_name"), ("nodename nor servname provided, or not known", "no_such_name"),
     ("No address associated with hostname", "no_such_name"), ("Temporary failure in name resolution", "dns_failure")],
)  # fmt: skip
def test_a_missing_name_is_not_a_failed_look_up(code, failure, crawled):
    assert crawled.column(f"select _failure('dns: {code}')") == [failure]


@pytest.fixture(scope="module")
def crawled(module_web, module_lake):
    """Twice, a site that is only at http://www., and whose start page has a meta refresh."""
    module_web.unknown = plain("", 502)
    start = page(head='<meta name="robots" content="nofollow"><meta http-equiv="refresh" content="0;url=/en">')
    site = module_web.site({"/": start, "/en": page("/a"), "/a": page("/b")}, name="www.late.test")
    site.robots("User-agent: *\nDisallow: /private")
    for _ in range(2):
        module_lake.crawl("late.test", proxy=module_web.proxy, max_depth=1, retries=0, fail_on="error")
    return module_lake


def test_a_crawl_starts_where_a_bare_domain_answers(crawled):
    site = "http://www.late.test"
    assert crawled.sql("select url, depth from pages order by url") == [
        (f"{site}/", 0),
        (f"{site}/a", 1),
        (f"{site}/en", 0),
    ]
    assert crawled.sql("select final_url, status, problem from seed_results") == [(f"{site}/en", 200, None)]
    assert crawled.sql("select result, pages from site_results") == [("partial", 3)]
    assert (crawled.summary.given_up, crawled.sql("from changes")) == ((), [])
    assert f"such as {site}/" in str(crawled.summary)


def test_the_command_to_go_further_keeps_a_domain_bare(web, lake):
    site = web.site({"/": page("/a")})
    assert f"linklake crawl {bare(site)}/ " in lake.crawl(bare(site), max_depth=0, retries=0).summary.next_command


def test_each_crawl_keeps_the_robots_txt_that_it_obeyed_even_without_a_request(crawled, module_web):
    assert module_web.named["www.late.test"].requested.count("/robots.txt") == 1
    assert crawled.column("select crawl_id from all_site_files where text like '%/private' order by 1") == [1, 2]


def test_a_url_in_full_is_never_changed(web, lake):
    site = web.site({"/": page()})
    with pytest.raises(CrawlError, match="No page could be fetched"):
        lake.crawl(f"https://{bare(site)}/", retries=0)
    assert site.hits == []


def test_monitor_finds_a_bare_domain_of_its_list(web, lake, tmp_path):
    site = web.site({"/": page("/a"), "/a": page()})
    (listed := tmp_path / "sites.txt").write_text(bare(site))
    for _ in range(2):
        with forked_workers():
            linklake.monitor(
                lake=lake.path, allow_list=listed, census=True, delay=0, workers=1, retries=0, full_interval=0
            )
    assert lake.column("select url from pages where status = 200 order by url") == [site.url, site / "a"]
    assert lake.sql("select state, final_url, llms_txt from census") == [("live", site.url, False)]
    assert lake.sql("from census_changes") == lake.sql("from changes") == []


def test_many_dead_domains_in_a_row_are_no_outage(web, lake):
    live, port = web.site({"/": page()}), free_port()
    lake.census(live.url, *(f"127.8.0.{number}:{port}" for number in range(1, 200)), threads=4, patience=1, retries=0)
    assert (lake.summary.state, lake.summary.census.states) == ("finished", {"live": 1, "unreachable": 199})
    assert len(live.hits) <= 12


def test_a_list_may_be_all_dead_but_a_dead_proxy_is_our_failure(lake):
    assert lake.census(f"127.0.0.1:{free_port()}", retries=0).column("select failure from census") == ["refused"]
    with pytest.raises(CrawlError, match="the proxy cannot be reached"):
        lake.census("site.test", proxy=f"http://127.0.0.1:{free_port()}", retries=0)


def test_a_slow_domain_holds_up_no_other_s_fallback(web, lake):
    quick = web.site({"/": page()})
    slow, other = web.site({"/": page()}), web.site({"/": page()})  # the other shows that the network works
    slow["/robots.txt"] = lambda hit: until(lambda: "/" in quick.requested, seconds=14) and plain("")
    lake.census(slow.url, bare(quick), other.url, retries=0)
    assert lake.column("select state from census") == ["live"] * 3


def test_a_census_stays_on_the_start_pages():
    with pytest.raises(UsageError, match="crawl --census"):
        linklake.census("example.test", max_depth=2)
