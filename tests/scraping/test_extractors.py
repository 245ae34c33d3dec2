import json
import sys
import threading
from functools import partial

import pytest

import linklake
from support.processes import cli
from support.web import Reply, page, plain

ODD = """
import ctypes, datetime, decimal, os, re, sys, time
import pandas

def odd(page):
    match page.url.rpartition("/")[2]:
        case "raise": return {"x": page.soup.nope.text}
        case "sleep": time.sleep(600)
        case "loop":
            while True: pass
        case "stubborn":
            while True:
                try: time.sleep(600)
                except BaseException: pass
        case "exit": sys.exit(3)
        case "die": os._exit(0)
        case "crash": ctypes.string_at(0)
        case "text": return "words"
        case "tag": return {"x": page.soup.p}
        case "surrogate": return {"x": "\\ud800"}
        case "half": return ({"n": 1 // n} for n in (1, 0))
        case "several": return [{"n": 1}, None, {"n": 2}]
        case "values":
            print("noise")
            page.soup.clear()
            day, number = datetime.date(2020, 1, 2), pandas.Series([4]).sum()
            return {"day": day, "price": decimal.Decimal("1.50"), "nan": float("nan"), "n": number}

def plain(page):
    return {"status": page.status, "type": page.headers["content-type"], "size": len(page.body), "text": page.text,
            "title": page.soup.title and page.soup.title.string}
"""
FAILURES = {
    "raise": "AttributeError: 'NoneType'",
    "sleep": "Timeout: not done within 1 s",
    "loop": "Timeout: not done within 1 s",
    "stubborn": "it ended its process, or hung",
    "exit": "SystemExit: 3",
    "die": "it ended its process",
    "crash": "it ended its process",
    "text": "TypeError: an extractor gives a dict",
    "tag": "TypeError: Tag cannot be stored as JSON",
    "surrogate": "PydanticSerializationError",
    "half": "ZeroDivisionError",
}


@pytest.fixture(scope="module")
def crawled(module_web, module_lake, tmp_path_factory):
    (file := tmp_path_factory.mktemp("code") / "odd.py").write_text(ODD)
    paths = ["die", "crash", "stubborn", *FAILURES, "several", "values"]
    site = module_web.site(
        {"/": page(*paths, "missing", "data.json", "a.pdf")} | {f"/{path}": page() for path in paths}
    )
    site["/missing"], site["/a.pdf"] = Reply("<p>gone", 404), plain("%PDF", media_type="application/pdf")
    site["/data.json"] = plain('{"é": 1}', media_type="application/json")
    settings = {"extractor": [f"{file}:odd", f"{file}:plain"], "extractor_timeout": 1}
    module_lake.crawl(site, store="Application/JSON", **settings)
    return module_lake


def results(lake, extractor, column="data"):
    rows = lake.sql(
        f"select url, list({column} order by position) from records where extractor = '{extractor}' group by 1"
    )
    return {url.rpartition("/")[2]: values for url, values in rows}


@pytest.mark.parametrize(("path", "error"), FAILURES.items())
def test_a_failure_is_one_row_and_costs_nothing_else(crawled, path, error):
    (found,) = results(crawled, "odd.py:odd", "error")[path]
    assert error in found
    assert json.loads(results(crawled, "odd.py:plain")[path][0])["title"] == "t"
    assert crawled.column("select error from pages where error is not null") == []


def test_results_are_json_and_none_is_no_row(crawled):
    found = {path: list(map(json.loads, rows)) for path, rows in results(crawled, "odd.py:odd").items() if rows[0]}
    assert found == {
        "several": [{"n": 1}, {"n": 2}],
        "values": [{"day": "2020-01-02", "price": "1.50", "nan": None, "n": 4}],
    }
    assert crawled.column("select sum(data.n::int) from records") == [7]


def test_an_extractor_gets_good_pages_and_stored_files_each_with_a_soup_of_its_own(crawled):
    found = {path: json.loads(row) for path, (row,) in results(crawled, "odd.py:plain").items()}
    assert found["data.json"] == {
        "status": 200,
        "type": "application/json",
        "size": 9,
        "text": '{"é": 1}',
        "title": None,
    }
    assert found["values"]["title"] == "t"
    assert not found.keys() & {"missing", "a.pdf"}
    assert crawled.column("select body from bodies join pages using (content_hash) where kind is null") == [
        '{"é": 1}'.encode()
    ]


def test_the_summary_counts_and_shows_the_first_traceback(crawled):
    assert crawled.summary.extracted.extractors["odd.py:odd"][:3] == (3, 2, len(FAILURES))
    (traceback,) = crawled.column("select traceback from records where url like '%/raise' and error is not null")
    assert "page.soup.nope.text" in traceback
    assert "linklake/" not in traceback
    assert f"failed on {len(FAILURES)} pages" in str(crawled.summary)
    assert 'case "exit": sys.exit(3)' in str(crawled.summary)


@pytest.mark.parametrize(
    ("written", "source", "message"),
    [
        ("none.py:f", "", "cannot read"),
        ("x.py", "", "FILE.py:FUNCTION"),
        ("x.py:f", "def g(page): pass", "has no attribute 'f'"),
        ("x.py:f", "f = 1", "is no function"),
        ("x.py:f", "def f(:", "SyntaxError"),
        ("x.py:f", "import not_installed", "No module named 'not_installed'"),
        ("x.py:f", "raise SystemExit", "SystemExit"),
        ("no.such.module:f", "", "No module named 'no'"),
    ],
)
def test_what_cannot_be_imported_is_refused_before_any_request(web, tmp_path, monkeypatch, written, source, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "x.py").write_text(source)
    site = web.site({"/": page()})
    with pytest.raises(linklake.UsageError, match=message):
        linklake.crawl(site.url, lake=tmp_path / "lake", extractor=written)
    assert (site.hits, (tmp_path / "lake").exists()) == ([], False)


def test_a_function_that_cannot_travel_or_be_told_apart_is_refused():
    lock = threading.Lock()
    with pytest.raises(linklake.UsageError, match="cannot be sent to a worker"):
        linklake.Settings.parse({"extractor": lambda page: {"locked": lock.locked()}})
    with pytest.raises(linklake.UsageError, match="two are named"):
        linklake.Settings.parse({"extractor": [lambda page: {"a": 1}, lambda page: {"b": 2}]})


def labelled(label, page):
    return {label: page.soup.title.string}


def test_a_function_of_the_caller_and_a_module_beside_the_command_work(web, lake, tmp_path):
    site, notebook = web.site({"/": page()}), {"__name__": "__main__", "factor": 2}
    exec("def doubled(page): return {'n': factor * page.status}", notebook)
    lake.crawl(site, extractor=[notebook["doubled"], partial(labelled, "title")])
    (tmp_path / "helper.py").write_text("KEY = 'url'")
    (tmp_path / "mine.py").write_text("import helper\ndef url(page): return {helper.KEY: page.url}")
    cli("extract", "--extractor", "mine:url", "--lake", lake.path, cwd=tmp_path)
    found = {name.partition(":")[2]: json.loads(data) for name, data in lake.sql("select extractor, data from records")}
    assert found == {"doubled": {"n": 400}, "labelled": {"title": "t"}, "url": {"url": site.url}}
