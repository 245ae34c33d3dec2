"""`diff --map`: a site against its copy at another address."""

import json

import pytest

from linklake import UsageError
from linklake.analysis.url_map import parse_url_map
from support.processes import cli
from support.web import Reply, page, plain, redirect

LIVE, STAGING = "http://a.test/", "http://a.test.staging.test/it's/"


def routes(root):
    """A site that names its own address wherever it can."""
    paths = ["same", "moved", "price", "breaks", "deep"]
    return {
        "": page(*paths, LIVE + "breaks"),
        "same": Reply(f'<title>At {root}</title><link rel=canonical href="{root}same"><p>See {root}price<p>Bye'),
        "moved": redirect(f"{root}same"),
        "price": page(text=f"10 at {root}"),
        "breaks": page(),
        "deep": page("old"),
        "old": page(),
    }


@pytest.fixture(scope="module")
def lake(module_web, module_lake):
    staged = routes(STAGING) | {"price": page(text=f"12 at {STAGING}"), "breaks": plain("", 404)}
    staged["deep"] = Reply(staged["deep"].body.replace('href="old"', ""))
    for root, site in {LIVE: routes(LIVE), STAGING: staged}.items():
        _, _, name, folder = root.split("/", 3)
        module_web.site({f"/{folder}{path}": reply for path, reply in site.items()}, name=name)
        module_lake.crawl(root, proxy=module_web.proxy, check_external=True)
    return module_lake


def test_only_the_pages_that_differ_are_listed(lake):
    flags = "--format", "json", "--fail-on", "broken", "--lake", lake.path
    found = json.loads(cli("diff", "--map", f"{STAGING}={LIVE}", *flags, status=1).stdout)
    assert [tuple(row.values()) for row in found] == [
        (
            LIVE + "breaks",
            "broken",
            "status 200",
            "status 404",
        ),  # though the crawl of staging also checked the live one
        (LIVE + "old", "removed", "status 200", None),
        (LIVE + "deep", "changed", f"link: {LIVE}old", None),
        (LIVE + "price", "changed", f"text: 10 at {LIVE}", f"text: 12 at {LIVE}"),
    ]


def test_either_crawl_may_be_the_one_that_is_mapped(lake):
    found = json.loads(cli("diff", 2, 1, "--map", f"{LIVE}={STAGING}", "--format", "json", "--lake", lake.path).stdout)
    assert {row["url"].removeprefix(STAGING): row["change"] for row in found} == {
        "breaks": "fixed",
        "deep": "changed",
        "old": "added",
        "price": "changed",
    }


def test_a_missing_map_is_suggested_and_a_mistyped_one_refused(lake):
    assert "--map OLD=NEW" in cli("diff", 1, 2, "--lake", lake.path).stderr
    assert "http://b.test/" in cli("diff", "--map", f"http://b.test/={LIVE}", "--lake", lake.path, status=2).stderr


def test_the_longest_prefix_counts_and_a_new_one_is_not_mapped_again(lake):
    url_map = "map {'h://a/': 'h://a/v2/', 'h://a/blog/': 'h://b/'}"
    urls = ["h://a/x", "h://a/v2/x", "h://a/blog/é", "h://c/h://a/"]
    assert lake.column(f"select _mapped(unnest, {url_map}) from unnest({urls})") == [
        "h://a/v2/x",
        "h://a/v2/x",
        "h://b/é",
        "h://c/h://a/",
    ]


@pytest.mark.parametrize(
    ("pair", "old", "new"),
    [
        ("HTTP://Stage.Test:80=https://a.test", "http://stage.test", "https://a.test"),
        ("http://a.test/v1=http://b.test/", "http://a.test/v1/", "http://b.test/"),
        ("http://a.test/?v=1=http://a.test/é%2f", "http://a.test/?v=1", "http://a.test/%C3%A9%2F"),
        ("https://staging.=https://www.", "https://staging.", "https://www."),
        ("http://=https://", "http://", "https://"),
    ],
)
def test_prefixes_take_the_lakes_spelling(pair, old, new):
    assert parse_url_map([pair]) == {old: new}


@pytest.mark.parametrize("pairs", [[""], [LIVE], [f"{LIVE}="], ["a=b"], [f"{LIVE}=http://b", f"{LIVE}=http://c"]])
def test_bad_maps(pairs):
    with pytest.raises(UsageError, match="--map"):
        parse_url_map(pairs)
