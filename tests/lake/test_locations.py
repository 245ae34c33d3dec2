"""A lake's name may hold the characters that DuckDB takes for a pattern or for a URL's query."""

import pytest

from support.lakes import Crawled
from support.listings import cached
from support.processes import cli
from support.web import page


@pytest.mark.slow
@pytest.mark.parametrize("name", ["what?x=1&y #%20 [1]* {a}'", "back\\slash", "s3"])
def test_a_lake_of_any_name_is_crawled_and_read(web, prefect, tmp_path, name, request):
    site = web.site({"/": cached(page("/a")), "/a": cached(page())})
    path = f"{request.getfixturevalue('store').url}/what?x=1&y #%20 [1]*" if name == "s3" else tmp_path / name
    lake = Crawled(path).crawl(site)
    assert lake.crawl(site, delay=0.5, max_time=0.1).summary.state == "paused"
    lake.crawl(site)
    cli("extract", "--select", "t=title", "--lake", path)
    assert lake.sql("select not_modified, fields['t'] from pages") == [(True, ["t"])] * 2
    assert [path.name for path in tmp_path.iterdir()] == ([] if name == "s3" else [name])


@pytest.mark.parametrize(("name", "cause"), [("caf\udce9", "not UTF-8"), ("a\\b?", "both a backslash")])
def test_a_name_that_duckdb_cannot_take_is_refused(tmp_path, name, cause):
    with pytest.raises(ValueError, match=cause):
        Crawled(tmp_path / name).sql("from pages")
