"""The writers of exports, on lakes that are written without a crawl."""

import base64
import csv
import gzip
import hashlib
import json
from datetime import UTC, datetime

import duckdb
import openpyxl
import pytest
from warcio import ArchiveIterator

from linklake.analysis.connection import open_catalog
from linklake.cli.sql import show
from linklake.errors import UsageError
from linklake.lake import parquet
from linklake.lake.bodies import read_bodies
from linklake.lake.schema import BODIES
from linklake.outputs.database import write_duckdb
from linklake.outputs.sheets import open_workbook, write_csv, write_jsonl, write_row, write_xlsx
from linklake.outputs.warc import write_warc
from support.written import write_lake

HTML = '<a href="/é">\\x22\n</a>'.encode()
JAPANESE = "<meta charset=shift_jis>日本語"
BYTES = [HTML, JAPANESE.encode("shift_jis"), gzip.compress(b"<urlset/>"), b""]
UTF8 = "voilà… Å".encode()  # with A0 and 85, which are white space in Latin-1
TIME = datetime(2025, 1, 2, 3, 4, 5, 678, UTC)


def page(path, status=200, body=None, **columns):
    key = None if body is None else hashlib.sha256(body).hexdigest()
    row = {"url": f"http://a.test/{path}", "status": status, "content_hash": key, "fetched_at": TIME, "headers": {}}
    return row | columns


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    odd = {"x-utf8": UTF8.decode("latin-1"), "x-latin": 'a; name="caf\xe9"', "x-folded": "a\r\n b"}
    pages = [
        page("", body=HTML, headers=odd | {"content-encoding": "gzip"}),
        page("same", 404, HTML),
        page("cut", body=BYTES[1], truncated=True, error="too large: cut"),
        page("old", 301, headers={"location": "/", "content-length": "20"}, size=20),
        page("a.pdf", size=9000),
        page("dead", None),
    ]
    bodies = [{"content_hash": hashlib.sha256(body).hexdigest(), "body": body} for body in BYTES]
    lake = write_lake(tmp_path_factory.mktemp("lake[1]"), pages=pages, bodies=bodies)
    parquet.write(lake.table_file("bodies", 1, 1), BODIES, [parquet.from_rows(BODIES, [row]) for row in bodies[:2]])
    return open_catalog(lake)


@pytest.mark.parametrize("packed", [False, True])
def test_a_warc_replays_every_answer(catalog, tmp_path, packed):
    write_warc(catalog, out := tmp_path / "out", packed)
    found = []
    with out.open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            head, body = record.rec_headers, record.content_stream().read()
            assert head.protocol == "WARC/1.1"
            if record.rec_type == "response":
                assert head["WARC-Date"] == "2025-01-02T03:04:05.000678Z"
                assert record.http_headers["Content-Length"] == str(len(body))
                status, location = record.http_headers.get_statuscode(), record.http_headers["Location"]
                found.append((head["WARC-Target-URI"][14:], status, location, body, head["WARC-Truncated"]))
    assert sorted(found) == [
        ("", "200", None, HTML, None),
        ("a.pdf", "200", None, b"", "unspecified"),
        ("cut", "200", None, BYTES[1], "length"),
        ("old", "301", "/", b"", None),
        ("same", "404", None, HTML, None),
    ]
    raw = gzip.decompress(out.read_bytes()) if packed else out.read_bytes()
    assert b"x-utf8: " + UTF8 + b'\r\nx-latin: a; name="caf\xe9"\r\nx-folded: a b\r\ncontent-length' in raw


def test_bodies_come_once_each_and_a_row_group_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setitem(parquet.LOOKED_UP_BYTES, "bodies", 1000)
    lake = write_lake(tmp_path)
    pieces = [parquet.from_rows(BODIES, [{"content_hash": str(n % 8), "body": b"x" * 600}]) for n in range(10)]
    parquet.write(lake.table_file("bodies", 1), BODIES, pieces)
    batches = [batch["content_hash"].to_pylist() for batch in read_bodies(open_catalog(lake), "bodies")]
    assert batches == [["0", "1"], ["2", "3"], ["4", "5"], ["6", "7"]]


def test_a_duckdb_file_has_each_body_once(catalog, tmp_path):
    write_duckdb(catalog, out := tmp_path / "out.duckdb")
    with duckdb.connect(out, read_only=True) as copy:
        assert sorted(copy.sql("select body from bodies").fetchall()) == sorted((body,) for body in BYTES)


def test_bytes_are_written_as_text_and_none_are_lost(catalog, tmp_path, capfd):
    query = "from (select body from bodies union all select null) order by octet_length(body) > 0, body"
    write_jsonl(catalog, query, out := tmp_path / "out")
    rows = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]
    assert [row["body"] for row in rows] == ["", None, HTML.decode(), JAPANESE, None]
    exact = [row["body_base64"] and base64.b64decode(row["body_base64"]) for row in rows]
    assert exact == [None, BYTES[2], None, BYTES[1], None]
    show(catalog, query, "json")
    assert json.loads(capfd.readouterr().out) == rows
    write_csv(catalog, query, out)
    with out.open(encoding="utf-8", newline="") as file:
        assert [row["body"] for row in csv.DictReader(file)] == [row["body"] or "" for row in rows]


def test_what_excel_cannot_hold_becomes_text(catalog, tmp_path):
    cells = {
        "timestamptz '0001-01-01 00:00:00+00'": "0001-01-01 00:00:00",
        "timestamptz '9999-12-31 23:59:59+00'": "9999-12-31 23:59:59",
        "timestamp '1900-01-01 12:00:00'": "1900-01-01 12:00:00",
        "date '1899-05-06'": "1899-05-06",
        "date '12000-01-01'": "12000-01-01",
        "timestamptz '2024-05-06 09:00:00+02'": datetime(2024, 5, 6, 7),
        "9007199254740993": "9007199254740993",
        "12": 12,
    }
    write_xlsx(catalog, f"select {', '.join(cells)}", out := tmp_path / "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(out).active[2]] == list(cells.values())


def test_a_long_cell_is_cut_by_utf_16_units_and_costs_no_other_cell(catalog, tmp_path):
    cells = {
        "repeat('😀', 20000)": "😀" * 16383,
        "'a' || repeat('😀', 16383)": "a" + "😀" * 16383,
        "repeat('é', 32767)": "é" * 32767,
        "repeat('a', 32766) || '😀'": "a" * 32766,
        "repeat('a', 40000)": "a" * 32767,
        "'<r>&</r>'": "<r>&</r>",
        "'last'": "last",
    }
    query = f'select {", ".join(cells)} as "{"😀" * 20000}", 1 as after'
    [note] = write_xlsx(catalog, query, out := tmp_path / "out.xlsx")
    headings, row = openpyxl.load_workbook(out).active.values
    assert (row, headings[-1]) == ((*cells.values(), 1), "after")
    assert ": 3. " in note


def test_a_cell_that_cannot_be_written_is_an_error(tmp_path):
    with open_workbook(tmp_path / "out.xlsx") as book, pytest.raises(UsageError, match="row 2, column 16,385"):
        write_row(book.add_worksheet(), 1, range(16_385))


def test_a_workbook_may_pass_the_size_of_a_plain_zip_archive(catalog, tmp_path, monkeypatch):
    monkeypatch.setattr("zipfile.ZIP64_LIMIT", 10_000)  # in place of 2 GiB
    write_xlsx(catalog, "from range(1000)", out := tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(out).active.max_row == 1001
