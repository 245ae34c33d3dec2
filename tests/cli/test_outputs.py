"""Exports, from a site whose text tries to act on whatever shows it."""

import csv
import gzip
import html
import json

import duckdb
import networkx as nx
import openpyxl
import pytest
from warcio import ArchiveIterator

from support.processes import cli
from support.web import HTML, Reply

TEXTS = ["=1+1", "+SUM(A1)", "-2", "@cmd", "{=A1}", "<img src=x onerror=alert(1)>", 'é, "quoted"']
HOME = f"<title>{html.escape(TEXTS[5])}\x02</title><p>{'x' * 40_000}<a href=//far.test/>far</a>" + "".join(
    f'<a href="/{n}">{html.escape(text)}</a>' for n, text in enumerate(TEXTS)
)


@pytest.fixture(scope="module")
def lake(module_web, module_lake):
    headers = HTML | {"Content-Encoding": "gzip", "X-Odd": "caf\xe9"}
    site = module_web.site({"/": Reply(gzip.compress(HOME.encode()), headers=headers), "/0": Reply("")}, name="a.test")
    return module_lake.crawl(site, proxy=module_web.proxy)


@pytest.fixture
def export(lake, tmp_path):
    def run(form, *flags, name="out", status=0):
        out = tmp_path / f"{name}.{form}" if "." not in name else tmp_path / name
        return out, cli("export", "--format", form, "--out", out, "--lake", lake.path, *flags, status=status).stderr

    return run


def test_text_stays_text_in_sheets(export):
    query = 'select text as "=name", -position as number from links where internal order by position'
    with export("csv", query)[0].open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert rows[1:] == [["'" * (n < 4) + text, str(-n - 1)] for n, text in enumerate(TEXTS)]
    cells = list(openpyxl.load_workbook(export("xlsx", query)[0]).active["A"])
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *TEXTS]]
    lines = export("jsonl", "--query", query)[0].read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["=name"] for line in lines] == TEXTS


@pytest.mark.parametrize("form", ["csv", "xlsx", "jsonl"])
def test_every_type_of_column_can_be_exported(export, form):
    out, _ = export(form, "select *, 1 as url from pages left join bodies using (content_hash)")
    assert out.stat().st_size > 1000


def test_excels_limits_and_bad_input_get_a_message(export, tmp_path):
    assert "32,767" in export("xlsx", "--table", "bodies")[1]
    assert "1,048,575" in export("xlsx", "from range(1048576)", name="big", status=2)[1]
    assert "no table 'nope'" in export("csv", "--table", "nope", status=2)[1]
    assert "nope" in export("csv", "select nope from pages", status=2)[1]
    assert "--graph" in export("warc", "--table", "pages", status=2)[1]
    assert [path.name for path in tmp_path.iterdir()] == ["out.xlsx"]


def test_graphs(export):
    pages = nx.read_graphml(export("graphml")[0])
    assert (pages.nodes["http://a.test/"]["title"].strip(), len(pages), pages.size()) == (TEXTS[5], 8, 7)
    for unit in ("host", "domain"):
        graph = nx.read_graphml(export("graphml", "--graph", unit)[0])
        assert list(graph.edges(data="weight")) == [("a.test", "far.test", 1)]
        assert graph.nodes["a.test"]["pages"] == 8 and graph.nodes["far.test"]["harmonic_estimated"] is False


def test_a_duckdb_file_stands_alone(export, lake):
    with duckdb.connect(export("duckdb")[0], read_only=True, config={"enable_external_access": False}) as copy:
        assert sorted(copy.sql("from broken_links").fetchall()) == sorted(lake.sql("from broken_links")) != []


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_warc(export, name):
    out, _ = export("warc", name=name)
    cli("check", out, program="warcio")
    with out.open("rb") as file:
        records = (record for record in ArchiveIterator(file) if record.rec_type == "response")
        bodies = {record.rec_headers["WARC-Target-URI"]: record.content_stream().read() for record in records}
    assert (len(bodies), bodies["http://a.test/"], bodies["http://a.test/0"]) == (8, HOME.encode(), b"")


def test_an_empty_a_half_finished_and_a_missing_lake(web, tmp_path, prefect):
    for command in (
        ["report"],
        ["diff"],
        ["tables"],
        ["export", "--format", "csv", "--out", "x"],
        ["prune", "--keep", 1],
    ):
        assert "is no lake" in cli(*command, "--lake", "missing", cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "lake.json").write_text('{"format": 1}')
    cli("report", "--lake", ".", cwd=tmp_path)
    assert "This lake is empty" in (tmp_path / "report.html").read_text()
    cli("crawl", web.site().tree(30).url, "--max-time", 1, "--lake", tmp_path)
    cli("report", "--lake", ".", cwd=tmp_path)
    assert "Incomplete" in (tmp_path / "report.html").read_text()
