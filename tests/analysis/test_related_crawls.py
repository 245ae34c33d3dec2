"""A crawl is compared with the last earlier one of related seeds."""

import pytest

import linklake
from support.processes import cli
from support.web import page, plain


def test_a_crawl_of_other_seeds_is_passed_over(web, lake, tmp_path):
    site = web.site({"/docs/": page("/docs/a"), "/docs/a": page(), "/docs/b.html": page("/docs/a")})
    site["/blog/"] = page("/blog/typo", "/docs/")
    other = web.site({"/": page("/typo", site / "docs/")})
    lake.crawl(site / "docs/", scope="prefix")
    lake.crawl(other, check_external=True, fail_on="broken")
    assert lake.sql("from changes") == []
    lake.crawl(site / "blog/", scope="prefix", fail_on="broken")
    assert lake.sql("from changes") == []
    assert "no earlier crawl of related seeds" in cli("diff", "--fail-on", "broken", "--lake", lake.path).stderr
    cli("report", "--out", report := tmp_path / "report.html", "--lake", lake.path)
    assert "no earlier crawl of related seeds" in report.read_text()

    site["/docs/a"] = plain("", 404)
    with pytest.raises(linklake.CrawlError, match="1 page newly broken"):
        lake.crawl(site / "docs/b.html", scope="prefix", fail_on="broken")
    assert lake.sql("select before from changes where change = 'broken'") == [("status 200",)]
