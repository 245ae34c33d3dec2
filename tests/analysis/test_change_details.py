"""One shop, crawled before and after a night of edits."""

import itertools
import json
import uuid

import pytest

import linklake
from support.processes import cli
from support.web import Reply

FILLER = " ".join(f"word{number}" for number in range(150))
PATHS = ["/", "/terms", "/pay", "/ads", "/price", "/same", "/markup"]
MARKUP = "&lt;img src=x&gt; \x1b[31m"


def prices(page):
    for node in page.soup.select("[data-price]"):
        yield {"price": node["data-price"]}


def shop(night):
    visits = itertools.count(1000 * night)
    contents = {
        "/": "".join(f'<p><a href="{path}">{path}</a>' for path in PATHS),
        "/terms": f"<p>{FILLER} Returns within {[30, 14][night]} days. {FILLER}<p>Kept<p>{['Old', 'New'][night]} end",
        "/pay": f'<p><a href="http://{["bank", "thief"][night]}.test/pay">Pay now</a>'
        f'<p><a href="mailto:bills@{["bank", "thief"][night]}.test">Write</a> <a href="mailto:?body={night}">Share</a>'
        f'<p><a style="color: rgb(0 0 0)" href="bitcoin:bc1q?amount={night + 1}">Coins</a>',
        "/ads": f'<p><a href="/same?from={"ab"[night]}">Text</a>'
        f'<div class=ad><a href="http://ads.test/{night}">{["Shoes", "Hats"][night]}</a></div>',
        "/price": f"<p data-price={10 + night}>Kettle",
        "/same": "<p>Nothing new",
        "/markup": f"<p>Plain {MARKUP * night}",
    }

    def reply(content):
        return lambda hit: Reply(
            f"<title>Shop</title><main>{content}</main><p>Trace {uuid.uuid4()}"
            f"<footer><p>Free shipping over ${[50, 100][night]}"
            f"<p>Served at 12:0{night}:{next(visits) % 60:02}<p>No. {next(visits)}"
            f'<a href="//x.test/?nonce={uuid.uuid4()}"></a></footer>'
        )

    return {path: reply(content) for path, content in contents.items()}


@pytest.fixture(scope="module")
def site(module_web, module_lake):
    site = module_web.site()
    for night in (0, 1):
        site.routes |= shop(night)
        module_lake.crawl(
            site,
            select={"price": "p::attr(data-price)"},
            extractor=prices,
            drop_param="from",
            ignore_changes=[".ad"] * night,
        )
    return site


@pytest.fixture
def lake(site, module_lake):
    return module_lake


def test_every_edit_is_there_whole_and_a_shared_one_with_its_number(site, lake):
    own = lake.sql("select url, part, before, after from change_details where pages = 1 and url not like '%markup'")
    assert [(url.removeprefix(site.origin), *rest) for url, *rest in own] == [
        ("/pay", "link", "http://bank.test/pay", "http://thief.test/pay"),
        ("/pay", "link", "mailto:bills@bank.test", "mailto:bills@thief.test"),
        ("/pay", "link", "bitcoin:bc1q?amount=1", "bitcoin:bc1q?amount=2"),
        ("/price", "field", "10", "11"),
        ("/price", "record", '{"price":"10"}', '{"price":"11"}'),
        ("/terms", "text", f"{FILLER} Returns within 30 days. {FILLER}", f"{FILLER} Returns within 14 days. {FILLER}"),
        ("/terms", "text", "Old end", "New end"),
    ]
    assert lake.sql("select before, after, pages, count(*) from change_details where pages > 1 group by all") == [
        ("Free shipping over $50", "Free shipping over $100", 7, 7)
    ]


def test_changes_has_the_edited_pages_and_the_shared_edit_once(site, lake):
    found = {row["url"].removeprefix(site.origin): row for row in lake.rows("from changes")}
    assert {path: row["change"] for path, row in found.items()} == {"/": "shared_edit"} | dict.fromkeys(
        ["/terms", "/pay", "/price", "/markup"], "changed"
    )
    assert "within 14 days" in found["/terms"]["after"] and len(found["/terms"]["after"]) < 200


def test_a_query_sees_the_noise(lake):
    assert lake.sql("select noise, part, count(*) from change_noise group by all order by all") == [
        ("counter", "text", 7), ("ignored", "link", 2), ("ignored", "text", 1),
        ("time", "text", 7), ("token", "link", 7), ("token", "text", 7),
    ]  # fmt: skip


def test_diff_marks_the_words_and_counts_the_noise(lake):
    result = cli("diff", "--lake", lake.path)
    assert "Returns within [-30-] days." in result.stdout and "Returns within {+14+} days." in result.stdout
    assert result.stdout.count("{+$100+}") == 1 and "on 7 pages" in result.stdout
    assert "Served" not in result.stdout and "\x1b" not in result.stdout and "word75" not in result.stdout
    assert "4 changed. Taken as noise: 31 differences on 7 pages." in result.stderr


def test_elements_can_be_ignored_afterwards(lake):
    flags = "--details", "--format", "json", "--lake", lake.path
    rows = json.loads(cli("diff", "--ignore-changes", "footer", "--ignore-changes", "main p", *flags).stdout)
    assert [row["part"] for row in rows] == ["field", "record"]
    assert "not a CSS selector" in cli("diff", "--ignore-changes", "p[", *flags, status=2).stderr
    with pytest.raises(linklake.UsageError, match="--ignore-changes"):
        lake.crawl("http://a.test/", ignore_changes="p::text")


def test_the_report_marks_the_words_and_keeps_text_as_text(lake, tmp_path):
    cli("report", "--out", tmp_path / "report.html", "--lake", lake.path)
    html = (tmp_path / "report.html").read_text()
    assert "within <del>30</del> days" in html and "within <ins>14</ins> days" in html
    assert html.count("<ins>$100</ins>") == 1 and "<img src=x" not in html and "Nothing changed" not in html
