from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

import linklake
from support.listings import FEED_TAG, rss, sitemap
from support.processes import background, cli, until
from support.web import Reply, page, redirect


@pytest.fixture
def monitor(web, lake, tmp_path, fork_workers):
    """Runs the flow with these sites on the allow list, and returns the kinds of the crawls that it made."""

    def run(*sites, blocked=(), **settings):
        for name, listed in {"allow": sites, "block": blocked}.items():
            (tmp_path / f"{name}.txt").write_text("\n".join(site.url for site in listed))
        for site in web.sites:
            site.hits.clear()
        lists = {"allow_list": tmp_path / "allow.txt", "block_list": tmp_path / "block.txt"}
        made = linklake.monitor(lake=lake.path, proxy=web.proxy, **{"delay": 0, "workers": 1} | lists | settings)
        kinds = dict(lake.sql("select crawl_id, kind from crawls"))
        return [kinds[summary.crawl_id] for summary in made]

    return run


def sites(lake, columns):
    return {
        host: row[0] if len(row) == 1 else tuple(row) for host, *row in lake.sql(f"select host, {columns} from sites")
    }


def test_full_crawls_feed_crawls_and_nothing_due(web, lake, monitor):
    blog = web.site({"/": page("/about", head=FEED_TAG.format("/feed")), "/about": page()}, name="blog.test")
    blog.routes |= {"/feed": rss("/1"), "/1": page(), "/2": page("/deeper"), "/sitemap.xml": sitemap("/about")}
    quiet = web.site(name="quiet.test").tree(3)
    assert monitor(blog, quiet, feed_interval=0) == ["full"]
    schedule = sites(lake, "next_full_crawl")
    assert set(sites(lake, "round(epoch(next_full_crawl - now()) / 3600)").values()) == {168}

    blog["/feed"] = rss("/1", "/2")
    assert monitor(blog, quiet) == ["feed"]
    assert (blog.requested, quiet.requested) == (["/feed", "/2"], [])
    assert set(lake.states(blog)) == {"/", "/about", "/feed", "/sitemap.xml", "/1", "/2"}
    assert lake.sql("select count(*), count(distinct url) from pages") == [(10, 10)]
    assert lake.column("select count(*) from links where kind = 'entry'") == [2]
    assert sites(lake, "day(last_published_at)") == {"blog.test": 2, "quiet.test": None}

    assert monitor(blog, quiet) == []
    assert (blog.hits + quiet.hits, sites(lake, "next_full_crawl")) == ([], schedule)
    assert set(sites(lake, "round(epoch(next_feed_crawl - now()) / 60)").values()) == {60}


def test_a_run_tells_its_agenda_and_intervals_adapt_within_their_bounds(web, lake, monitor, caplog):
    busy, quiet = (web.site({"/": page(text="Costs 10")}, name=f"{name}.test") for name in ("busy", "quiet"))
    bounds = {"full_interval": 0.1, "min_interval": 0.07, "max_interval": 0.15}
    intervals = []
    for price in (10, 11, 12):
        busy["/"] = page(text=f"Costs {price}")
        assert monitor(busy, quiet, **bounds) == ["full"]
        intervals.append(sites(lake, "round(full_interval, 3)"))
    assert [tuple(each[host] for host in sorted(each)) for each in intervals] == [
        (None, None),
        (0.08, 0.14),
        (0.07, 0.15),
    ]
    assert "Due: a full crawl of " in caplog.text and "Crawl 3 finished, with " in caplog.text

    monitor(busy, quiet)
    caplog.clear()
    assert monitor(busy, quiet) == []
    assert "Nothing was due." in caplog.text and "Next: a full crawl of " in caplog.text


def test_a_site_that_only_leads_to_a_monitored_one_is_never_monitored(web, lake, monitor):
    site = web.site({"/": page("//old.a.test/")}, name="a.test")
    web.site({"/": redirect(site.url)}, name="old.a.test")
    for _ in range(3):
        monitor(site, full_interval=0)
    assert sites(lake, "crawl_enabled") == {"a.test": True, "old.a.test": False}


def test_edits_of_the_lists_and_each_sites_own_latest_crawl(web, lake, monitor):
    a, b, c = (web.site(name=f"{name}.test").tree(2) for name in "abc")
    monitor(a)
    schedule = sites(lake, "next_full_crawl")["a.test"]
    monitor(b, c, full_interval=0)
    assert sites(lake, "crawl_enabled") == {"a.test": False, "b.test": True, "c.test": True}
    b["/"] = page(title="new")
    for _ in range(2):
        monitor(a, b, c, blocked=[c], full_interval=0)
        assert a.hits + c.hits == []
    assert sites(lake, "allowed, crawl_enabled")["c.test"] == (False, False)
    assert sites(lake, "next_full_crawl")["a.test"] == schedule

    latest = "select host, crawl_id, count(*) from pages where status = 200 group by all order by all"
    assert lake.sql(latest) == [("a.test", 1, 2), ("b.test", 4, 1), ("c.test", 2, 2)]
    cli("prune", "--keep", 1, "--lake", lake.path)
    assert lake.column("select crawl_id from crawls") == [1, 2, 4]
    assert lake.crawl(a, proxy=web.proxy).column("select distinct crawl_id from pages") == [5]


def test_changes_are_between_each_sites_last_two_full_crawls_and_fail_one_run(web, lake, monitor):
    a, b = (web.site(name=f"{name}.test").tree(3) for name in "ab")
    monitor(a, full_interval=0)
    monitor(b, full_interval=0)
    a["/1"] = Reply("", 404)
    with pytest.raises(linklake.CrawlError, match="1 page newly broken"):
        monitor(a, fail_on="broken")
    b["/2"] = page("/", title="renamed", text="text 2")
    assert monitor(a, b, fail_on="broken") == ["full"]
    assert lake.sql("select url, change from changes order by url") == [(a / "1", "broken"), (b / "2", "changed")]


def test_a_failed_visit_is_tried_again_soon_and_a_good_one_is_not(web, lake, monitor, monkeypatch):
    failing, good = web.site({"/": Reply("", 500)}, name="de.test"), web.site({"/": page()}, name="good.test")
    home = web.site({"/": page(failing.url, good.url)}, name="home.test")
    assert monitor(home) == ["full", "visit"]
    assert monitor(home) == []
    monkeypatch.setattr("linklake.monitoring.due.FIRST_RETRY", 0)
    failing["/"] = page()
    assert monitor(home) == ["visit"]
    assert (failing.pages_requested, good.hits) == (["/"], [])
    assert monitor(home) == []


def test_linked_sites_are_visited_and_enabled_by_language(web, lake, monitor):
    german = web.site(
        {"/": Reply('<html lang="de"><a href="/mehr">x</a><a href="//beyond.test/">y</a>')}, name="de.test"
    )
    french = web.site({"/": Reply('<html lang="fr">')}, name="fr.test")
    moved, blocked = web.site({"/": redirect(german.url)}, name="old.test"), web.site(name="blocked.test")
    version = '<link rel="alternate" hreflang="fr" href="//fr.test/">'
    home = web.site({"/": page(moved / "deep", blocked.url, head=version)}, name="home.test")

    assert monitor(home, blocked=[blocked], max_new_sites=0) == ["full"]
    assert monitor(home, blocked=[blocked], max_new_sites=1) == ["visit"]
    assert bool(french.hits) != bool(moved.hits)
    assert monitor(home, blocked=[blocked]) == ["visit"]
    assert [host for host, enabled in sites(lake, "crawl_enabled").items() if enabled] == ["home.test"]
    assert monitor(home, blocked=[blocked]) == []

    assert monitor(home, blocked=[blocked], languages="de,it", max_new_sites=0) == ["full"]
    assert ("/mehr" in german.requested, french.hits, moved.hits) == (True, [], [])
    assert monitor(home, blocked=[blocked], revisit_interval=0) == ["visit"]
    assert (french.requested, blocked.hits) == (["/"], [])
    assert set(lake.column("select host from pages")) == {"home.test", "de.test"}


def test_a_site_that_fails_is_named_and_tried_again_after_growing_waits(web, lake, monitor, caplog, monkeypatch):
    site, other = web.site({"/": redirect("http://www.a.test/")}, name="a.test"), web.site({"/": page()}, name="b.test")
    ahead, waits = [timedelta()], []
    for module in ("due", "results", "schedule"):
        monkeypatch.setattr(f"linklake.monitoring.{module}.now", lambda: datetime.now(UTC) + ahead[0])
    for _ in range(3):
        assert "full" in monitor(site, other)
        enabled, error, wait = sites(lake, "crawl_enabled, error, epoch(next_full_crawl - visited_at)")["a.test"]
        assert (enabled, error) == (True, "status 404")
        waits.append(wait)
        caplog.clear()
        assert monitor(site, other) == []
        assert "Not seen: http://a.test (status 404), to be tried again after" in caplog.text
        ahead[0] += timedelta(seconds=wait)
    assert waits == pytest.approx([600, 1200, 2400], rel=0.1)
    with pytest.raises(linklake.CrawlError, match="No monitored site could be seen"):
        monitor(site)
    web.named["www.a.test"].tree(2)
    ahead[0] += timedelta(hours=2)
    assert monitor(site) == ["full"]
    assert sites(lake, "error, failing_since is null")["a.test"] == (None, True)
    assert "Nothing was compared" in caplog.text
    assert lake.column("select count(*) from pages where status = 200 and host like '%a.test'") == [2]


def test_stopped_sites_stay_due_and_all_get_their_turn(web, lake, monitor, monkeypatch):
    monkeypatch.setattr("linklake.monitoring.due.GROUP", 2)
    endless, small = web.site(name="endless.test").tree(900, latency=0.1), web.site({"/": page()}, name="small.test")
    late = web.site(name="late.test").tree(2)
    monitor(endless, small, late, max_time=3)
    due = "next_full_crawl < now(), crawl_active"
    assert sites(lake, due) == {"endless.test": (True, False), "small.test": (False, False), "late.test": (True, False)}
    assert lake.column("select distinct host from pages") == ["small.test"]
    first = set(endless.pages_requested)

    monitor(endless, small, late, max_time=3)  # on a busy machine, publishing `late` may use up the time
    assert late.pages_requested and all(late.hits[-1].start < hit.start for hit in endless.hits)
    first |= set(endless.pages_requested)
    monitor(endless, small, late, max_time=3)
    assert endless.pages_requested and not first & set(endless.pages_requested)
    monitor(small, late)
    assert (endless.hits, lake.column("select distinct state from crawls")) == ([], ["finished"])


def test_a_site_that_leaves_the_list_in_mid_crawl_takes_its_redirects_with_it(web, monitor):
    old, small = web.site({"/": redirect("//new.test/", 301)}, name="old.test"), web.site(name="small.test").tree(1)
    new = web.site(name="new.test").tree(900, latency=0.1)
    assert any(monitor(old, small, max_time=3) and new.pages_requested for _ in range(5))
    monitor(small)
    assert old.hits + new.hits == []


def test_a_killed_run_leaves_no_site_locked(web, lake, monitor, tmp_path):
    site = web.site(name="a.test").tree(8)
    (listing := tmp_path / "sites.txt").write_text(site.url)
    with background("monitor", "--allow-list", listing, "--lake", lake.path, "--proxy", web.proxy):
        until(lambda: site.pages_requested)
    assert sites(lake, "crawl_active") == {"a.test": True}
    assert monitor(site) == ["full"]
    assert sites(lake, "crawl_active, next_full_crawl > now()") == {"a.test": (False, True)}
    assert "--allow-list is missing" in cli("monitor", "--lake", lake.path, status=2).stderr


def test_a_site_is_monitored_if_any_of_its_listed_urls_works(web, lake, monitor):
    site = web.site(name="docs.test").tree(3)
    monitor(SimpleNamespace(url=site / "gone"), site)
    assert (sites(lake, "error"), lake.column("select count(*) from pages where status = 200")) == (
        {"docs.test": None},
        [3],
    )
