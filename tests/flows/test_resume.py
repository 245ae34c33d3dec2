import pytest

import linklake
from support.lakes import Crawled
from support.processes import background, cli, until


def test_max_time_pauses_and_the_next_run_goes_on_at_another_pace(web, lake, tmp_path):
    site = web.site().tree(40)
    lake.crawl(site, delay=0.2, max_time=0.7, max_depth=2)
    assert (lake.summary.state, lake.summary.stop_reason) == ("paused", "max_time")
    assert 0 < lake.summary.pages == len(site.pages_requested) < 13
    assert "pending" in lake.states(site).values()

    lake.crawl(site)
    assert sorted(site.pages_requested) == sorted(site.routes)
    assert lake.sql("select crawl_id, state from crawls") == [(1, "finished")]
    assert lake.snapshot() == Crawled(tmp_path / "undisturbed").crawl(site).snapshot()


def test_another_crawl_is_refused_until_restart_which_keeps_the_old_rows(web, lake):
    first, second = web.site().tree(40), web.site().tree(2)
    kept = lake.crawl(first, delay=0.2, max_time=0.7).summary.pages
    with pytest.raises(linklake.UsageError, match=r"other seeds.*--restart"):
        lake.crawl(second)
    with pytest.raises(linklake.UsageError, match=r"another --scope.*--restart"):
        lake.crawl(first, scope="any")
    lake.crawl(second, restart=True)
    assert lake.column("select state from crawls") == ["abandoned", "finished"]
    assert lake.sql("select crawl_id, count(*) from all_pages group by 1 order by 1") == [(1, kept), (2, 2)]


def test_a_running_crawl_can_be_queried_but_not_written(web, lake):
    site = web.site().tree(500, fanout=499)
    with background("crawl", site.url, "--lake", lake.path, "--delay", 0.2):
        until(lambda: len(site.hits) > 3)
        until(lambda: lake.column("select count(*) from pages")[0] > 2)
        assert "is running" in cli("status", "--lake", lake.path).stdout
        assert "Another run is writing" in cli("crawl", site.url, "--lake", lake.path, status=2).stderr
    assert "was interrupted" in cli("status", "--lake", lake.path).stdout


@pytest.mark.parametrize("damage", [None, "frontier.duckdb"])
def test_a_paused_crawl_keeps_its_frontier_unless_that_is_damaged(web, lake, damage):
    site = web.site().tree(25, latency=0.1)
    assert lake.crawl(site, max_time=0.1).summary.state == "paused"
    (folder,) = lake.path.glob(".work/*/frontier")
    (folder / "untouched").touch()
    if damage:
        (folder / damage).write_bytes(bytes((folder / damage).stat().st_size))
    assert lake.crawl(site, max_time=0.1).summary.state == "paused"
    assert (folder / "untouched").exists() == (not damage)
    lake.crawl(site)
    assert sorted(site.pages_requested) == sorted(site.routes)
    assert lake.column("select count(*) from urls group by depth order by depth") == [1, 3, 9, 12]
