"""What is said of pages and domains that only earlier crawls saw, before and after those are pruned."""

import pytest

from support.processes import cli
from support.web import page


@pytest.mark.slow
def test_why_and_domains_remember_earlier_crawls(web, lake):
    def why(url):
        return cli("why", url, "--lake", lake.path).stdout

    site = web.site({"/old": page("//once.example/"), "/image": page(), "/new": page("//kept.example/")})
    site["/"] = page("/old", "/image", "//kept.example/", text='<img src="//cdn.example/a.png">')
    lake.crawl(site)
    site["/"] = page("/new", text='<img src="/image">')
    lake.crawl(site)

    answer = why(site / "old")
    assert "not in the latest crawl" in answer
    assert "in crawl 1: fetched at" in answer
    assert [line.split()[-1] for line in answer.splitlines()[-2:]] == [site.url, site / "old"]
    assert "in crawl 1: skipped (scope)" in why("http://once.example/")
    assert "in crawl 1: not queued" in why("http://cdn.example/a.png")
    answer = why(site / "image")
    assert answer.splitlines()[1].startswith("  not queued")
    assert "in crawl 1: fetched at" in answer
    assert "never seen" in why(site / "other")

    seen = "select domain, first_seen, first_seen_on from domains order by domain"
    before, whole = lake.sql(seen), lake.sql("from domains order by domain")
    assert len(before) == 4
    cli("prune", "--keep", 1, "--lake", lake.path)
    assert lake.column("select crawl_id from crawls") == [2]
    assert lake.sql("from domains order by domain") == whole
    assert "never seen" not in (answer := why(site / "old"))
    assert "pruned" in answer

    site["/"] = page("//once.example/")
    lake.crawl(site)
    cli("prune", "--keep", 1, "--lake", lake.path)
    assert lake.sql(seen) == before
