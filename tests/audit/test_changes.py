"""New and fixed findings."""

from dataclasses import replace

import pytest
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.sorting import ArtifactSort

import linklake
from linklake import CrawlError
from linklake.analysis.audit.changes import FindingChanges
from linklake.analysis.connection import open_catalog
from linklake.lake.layout import Lake
from support.web import Reply, page, plain, redirect


def changes_of(site):
    """From the artifact that names the site."""
    with get_client(sync_client=True) as client:
        key = ArtifactFilter(key={"any_": ["crawl-changes"]})
        artifacts = client.read_artifacts(artifact_filter=key, sort=ArtifactSort.CREATED_DESC)
    (text,) = (each.data for each in artifacts if site.url in each.data and "Findings since" in each.data)
    lines = [line.replace(site.origin, "").split() for line in text.splitlines()]
    return sorted(
        (line[0], *line[2:5]) for line in lines if line[:1] in (["new"], ["fixed"]) and "->" not in line
    ), text


def test_a_finding_is_fixed_only_if_the_recrawl_could_have_found_it(web, lake):
    site = web.site({"/": page("/a", "/b", "/down", "/old", "/stays", "/busy", title="home")})
    site.routes |= {"/a": page(title=""), "/b": page(title="b"), "/down": page(title="", text="down")}
    lake.crawl(site, retries=0)
    site.routes |= {
        "/": page("/a", "/b", "/down", "/new", "/stays", "/busy", title="home"),
        "/a": page(title="a"),
        "/b": page(title="", text=""),
        "/down": Reply("", 500),
        "/busy": Reply("", 429),
    }
    with pytest.raises(CrawlError, match=r"3 findings of severity error, such as broken_link"):
        lake.crawl(site, retries=0, assets=True, fail_on="error")
    changes, text = changes_of(site)
    assert changes == [
        ("fixed", "broken_link", "/", "/old:"),
        ("fixed", "title_missing", "/a", "no"),
        ("new", "broken_link", "/", "/down:"),
        ("new", "broken_link", "/", "/new:"),
        ("new", "title_missing", "/b", "no"),
    ]
    assert "Not looked at again: 5 of" in text
    assert "Not compared: broken_asset," in text


def test_a_finding_is_not_fixed_while_any_page_that_it_rests_on_is_unclear(web, lake):
    site = web.site({"/": page("/to-gone", "/twin", "/other-twin", "/grows", "/control", title="home")})
    site.routes |= {"/to-gone": redirect("/gone"), "/grows": page(title=""), "/control": page(title="", text="c")}
    site.routes |= {"/twin": page(title="twin", text="one"), "/other-twin": page(title="twin", text="two")}
    lake.crawl(site, retries=0)
    site.routes |= {
        "/gone": plain("", 999),
        "/other-twin": Reply("", 500),
        "/grows": page(title="", text="long " * 2000),
        "/control": page(title="control", text="c"),
    }
    lake.crawl(site, retries=0, max_size=5000)
    assert [row for row in changes_of(site)[0] if row[0] == "fixed"] == [("fixed", "title_missing", "/control", "no")]


def test_a_finding_is_new_only_if_the_crawl_before_could_have_found_it(web, lake):
    site = web.site({"/": page("/down", "/cut", "/same", title="home"), "/same": page(title="same")})
    site.routes |= {"/down": Reply("", 500), "/cut": page(title="cut", text="long " * 2000)}
    lake.crawl(site, retries=0, max_size=5000)
    site.routes |= {
        "/down": page("/behind", title=""),
        "/cut": page("/lost", title="cut"),
        "/same": page("/added", title=""),
    }
    site.routes |= {"/behind": page("/far", title=""), "/far": page(title="", text="far"), "/added": page(title="")}
    lake.crawl(site, retries=0)
    changes, text = changes_of(site)
    assert {path for change, _, path, _ in changes if change == "new"} == {"/same", "/added"}
    assert "On pages that the earlier crawl could not read: " in text


@pytest.mark.slow
def test_a_recrawl_that_differs_only_in_a_header_or_its_speed_is_compared(web, lake):
    site = web.site({"/": page()})
    headers = site.routes["/"].headers | {"Link": "</a>; rel=canonical, </b>; rel=canonical"}
    counts = []
    for changed in ({}, {}, {"latency": 2.1}, {"headers": headers}):
        site["/"] = replace(page(), **changed)
        counts.append(lake.crawl(site).summary.crawl_id > 1 and FindingChanges(open_catalog(Lake(lake.path))).counts)
    assert [counts[1], counts[2], counts[3]["new"]] == [{}, {"new": 1}, 1]


@pytest.mark.slow
def test_monitor_compares_and_fails_by_the_sites_that_it_has_just_crawled(web, lake, tmp_path, fork_workers):
    a, b = web.site({"/": page("/gone")}), web.site().tree(2)

    def monitor(*sites, **settings):
        (tmp_path / "allow.txt").write_text("\n".join(site.url for site in sites))
        linklake.monitor(lake=lake.path, allow_list=tmp_path / "allow.txt", delay=0, workers=1, **settings)

    with pytest.raises(CrawlError, match="1 finding of severity error"):
        monitor(a, fail_on="error")
    monitor(a, b, fail_on="error", full_interval=0)
    b["/1"] = page("/lost", title="page 1")
    monitor(a, b)
    assert changes_of(b)[0] == [("new", "broken_link", "/1", "/lost:")]
    assert lake.column("select url from audit where severity = 'error' order by url") == sorted([a.url, b / "1"])
    assert lake.column("select checked from audit_rules where rule = 'broken_link'") == [True]
