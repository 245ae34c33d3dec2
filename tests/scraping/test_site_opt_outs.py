"""A corpus leaves out the pages that opt out by a header, in robots.txt or in tdmrep.json."""

import json

import pytest

from linklake.fetch.robots import rules as robots
from linklake.fetch.robots.opt_outs import in_robots, read_tdmrep
from support.web import HTML, Reply, page, plain, redirect

TDMREP = "/.well-known/tdmrep.json"
ROBOTS = """
User-agent: *
Content-Signal: search=yes, AI-Train=no # a comment
Content-Signal: /open/ ai-train=yes
Content-Signal: /blog/ ai-input=no

User-agent: usagebot
Content-Usage: train-ai=n
Content-Usage: /open/ search=y
Content-Usage: /*.pdf$ train-ai=y
Content-Usage: /*.pdf$ train-ai=n, search=n

User-agent: plainbot
Disallow: /
"""


@pytest.mark.parametrize(
    ("agent", "path", "found"),
    [
        ("linklake", "/", ["ai-train=no"]),
        ("linklake", "/open/a", []),
        ("linklake", "/blog/a", ["ai-input=no", "ai-train=no"]),
        ("usagebot", "/a", ["train-ai=n"]),
        ("usagebot", "/open/a", []),
        ("usagebot", "/open/a.pdf", ["search=n", "train-ai=n"]),
        ("linklake usagebot", "/a", ["ai-train=no", "train-ai=n"]),
        ("plainbot", "/a", []),
    ],
)
def test_the_lines_of_the_agents_groups_count_by_their_longest_path(agent, path, found):
    read = robots.parse(ROBOTS.encode(), "http://a.test/robots.txt", agent)
    assert sorted(in_robots(read, f"http://a.test{path}")) == found
    assert bool(read.refusal(f"http://a.test{path}")) == (agent == "plainbot")


@pytest.mark.parametrize("groups", ["", "User-agent: other\nDisallow: /", "User-agent: linklake\nAllow: /"])
def test_a_line_above_the_groups_is_for_all_agents(groups):
    read = robots.parse(f"Content-Signal: ai-train=no\n{groups}".encode(), "http://a.test/robots.txt", "linklake")
    assert (in_robots(read, "http://a.test/"), read.refusal("http://a.test/")) == ({"ai-train=no"}, None)


@pytest.mark.parametrize(
    "body", [b"", b"<html>", b"\xff", b"1", b"[" * 100_000, b'[1, {"location": 2}, {"location": ""}]'], ids=range(6)
)
def test_a_file_that_is_no_tdmrep_has_no_rules(body):
    assert read_tdmrep(body) == []


def tdmrep(**reservations):
    rules = [{"location": location, "tdm-reservation": value} for location, value in reservations.items()]
    return plain(json.dumps(rules, ensure_ascii=False), media_type="application/json")


def test_each_page_has_the_opt_outs_of_its_site_as_of_this_crawl(web, lake):
    def saying(name, head="", **headers):
        return Reply(
            page(text=name, head=head).body, headers=HTML | {k.replace("_", "-"): v for k, v in headers.items()}
        )

    meta = '<meta name="tdm-reservation" content="{}">'.format
    cases = {
        "/free": ({}, []),
        "/signal": ({"Content_Signal": "search=yes, ai-train=no"}, ["ai-train=no"]),
        "/usage": ({"Content_Usage": "train-ai=n"}, ["train-ai=n"]),
        "/by-robots": ({"Content_Usage": "train-ai=y"}, ["train-ai=n"]),
        "/kept/a": ({}, ["tdm-reservation"]),
        "/kept/open": ({}, []),
        "/kept/later-rule": ({}, ["tdm-reservation"]),
        "/kept/header": ({"tdm_reservation": "0"}, []),
        "/kept/bad-header": ({"tdm_reservation": "no"}, ["tdm-reservation"]),
        "/kept/meta": ({"head": meta(0), "tdm_reservation": "1"}, []),
        "/%C3%A9/a.htm": ({}, ["tdm-reservation"]),
        "/%C3%A9/a.html": ({}, []),
    }
    site = web.site({path: saying(path, **parts) for path, (parts, _) in cases.items()})
    outside, failing = web.site({"/": page()}), web.site({"/": page(text="failing"), TDMREP: plain("", 500)})
    site.routes |= {"/": page(*cases, outside.url), TDMREP: redirect("/rights.json")}
    site["/rights.json"] = tdmrep(**{"/kept/open": 0, "/kept/": 1, "/kept/later-rule": 0, "/é/*.htm$": "1"})
    site.robots("User-agent: *\nContent-Usage: /by-robots train-ai=n")

    def opt_outs():
        found = dict(lake.sql("select url, opt_outs from documents"))
        return {path: found[site.origin + path] for path in cases}

    lake.crawl(site)
    assert TDMREP not in site.requested
    lake.crawl(site, failing, content=True, check_external=True, retries=0)
    assert opt_outs() == {path: found for path, (_, found) in cases.items()}
    assert [each.requested.count(TDMREP) for each in (site, failing, outside)] == [1, 1, 0]
    assert lake.by_url("documents")[failing.url]["opt_outs"] == []

    site["/rights.json"] = tdmrep(**{"/free": 1})
    lake.crawl(site)  # its pages' texts are in the lake, so they are in `documents` again
    assert [path for path, found in opt_outs().items() if "tdm-reservation" in found] == ["/free"]
