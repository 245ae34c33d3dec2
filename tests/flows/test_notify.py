"""--notify, to a webhook on loopback."""

import re

import pytest

import linklake
from support.hooks import SECRET, Hook
from support.processes import cli, start, until
from support.web import Reply, page, plain


def test_a_change_is_told_once_and_again_to_whoever_missed_it(web, lake):
    site, hook, flaky = web.site({"/": page("/a"), "/a": page(text="Costs 10")}), Hook(web), Hook(web)
    recipients = [hook.url, flaky.url]
    lake.crawl(site, notify=recipients).crawl(site, notify=recipients)
    assert hook.take() == []

    site["/a"], flaky.status = page(text="Costs 12"), 500
    log = cli("crawl", site.url, "--delay", 0, "--notify", hook.url, "--notify", flaky.url, "--lake", lake.path).stderr
    (message,) = hook.take()
    assert message == f"linklake: 1 changed\nChanged: {site / 'a'}\n  text: “Costs 10” → “Costs 12”"
    assert "--notify number 2 was not delivered" in log and SECRET not in log

    flaky.status = 200
    lake.crawl(site, notify=recipients)
    assert hook.take() == [] and ["Costs 12" in late for late in flaky.take()] == [True]
    assert lake.crawl(site, notify=recipients).sql("from outbox") == [] == flaky.take()
    assert not any(SECRET.encode() in path.read_bytes() for path in lake.path.rglob("*") if path.is_file())


def test_a_run_that_is_killed_after_publishing_is_told_of_by_the_next(web, lake, tmp_path):
    site, hook = web.site({"/": page(text="Costs 10")}), Hook(web)
    lake.crawl(site)
    site["/"] = page(text="Costs 12")
    with start("crawl", site.url, "--delay", 0, "--notify", hook.url, "--lake", lake.path) as process:
        until(lambda: list(lake.path.glob("tables/outbox/*.parquet")))
        process.kill()
    lake.crawl(site, notify=hook.url)
    (message,) = hook.take()
    assert "report --crawl 2" in message and lake.sql("from outbox") == []
    cli("report", "--crawl", 2, "--out", tmp_path / "report.html", "--lake", lake.path)
    assert "Costs" in (tmp_path / "report.html").read_text()


def test_a_lost_site_its_return_and_a_failure_are_told(web, lake):
    steady, site, hook = web.site({"/": page()}), web.site({"/": page()}), Hook(web)
    told = []
    for reply in (page(), plain("", 503), plain("", 503), page()):
        site["/"] = reply
        lake.crawl(steady, site, notify=hook.url, retries=0, patience=0)
        told.append([message.splitlines()[0] for message in hook.take()])
    assert told == [[], ["linklake: 1 site unavailable"], [], ["linklake: 1 site back"]]

    site["/"] = page("/typo")
    with pytest.raises(linklake.CrawlError):
        lake.crawl(steady, site, notify=hook.url, fail_on="broken")
    (message,) = hook.take()
    assert "the run failed, 1 broken" in message and f"Broken: {site / 'typo'}" in message


def test_a_message_is_short_and_a_pages_text_is_no_markup(web, lake):
    markup = "@everyone &lt;!channel&gt; *bold* _it_ [x](http://evil.test/@here) `code` ~~no~~"
    site, hook = web.site({"/": page(*(f"/{n}" for n in range(40)))}), Hook(web)
    for night in (0, 1):
        site.routes |= {f"/{n}": Reply(f"<p>{n} {markup * night}") for n in range(40)}
        cli("crawl", site.url, "--delay", 0, "--notify", hook.url, "--lake", lake.path)
    (message,) = hook.take()
    assert "everyone" in message and "more; linklake diff" in message and len(message) < 2000
    assert not re.search(r"[@<>*\[\]`~]|\b_", message)


def test_a_block_may_name_the_recipient(web, lake):
    from prefect.blocks.system import Secret

    site, hook = web.site({"/": page(text="Costs 10")}), Hook(web)
    Secret(value={"notify": [hook.url]}).save("recipients", overwrite=True)
    lake.crawl(site, secret_block="recipients")
    site["/"] = page(text="Costs 12")
    lake.crawl(site, secret_block="recipients")
    assert ["Costs 12" in message for message in hook.take()] == [True]


def test_a_bad_recipient_is_refused_without_being_shown(web, lake):
    site = web.site({"/": page()})
    refusal = cli("crawl", site.url, "--notify", f"slak://{SECRET}", "--lake", lake.path, status=2).stderr
    assert "--notify number 1" in refusal and SECRET not in refusal and not site.hits
