import zipfile

import openpyxl
import pytest
import xlsxwriter

from linklake import UsageError
from linklake.api import _as_parameter
from linklake.inputs.lists import as_url, with_login_hidden
from linklake.inputs.seeds import read_seed_rows, read_seeds

CLEAN = ["https://example.com/", "https://xn--bcher-kva.example/a,b?c=1;d"]
SECOND = "bücher.example/a,b?c=1;d"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"# my sites\r\n#TODO\r\n\r\n  HTTPS://Example.COM  # the first\r\n\t{SECOND}\xa0\r\nexample.com"),
        ("a.TXT", f'"example.com"\r{SECOND}\r'),
        ("a.csv", f'name,url\n"Ex, Inc.",example.com\n,\nBücher,"{SECOND}"\n'),
        ("a.csv", f'Our sites;;\r\n;;\r\nNr;Website;Note\r\n1;example.com;a, b\r\n2;"{SECOND}";\r\n'),
        ("a.csv", f'sep=;\nSite;Start URL\nExample;example.com\nBooks;"{SECOND}"'),
        ("a.tsv", f"URL \tDomain\nexample.com\tx.example\n{SECOND}\ty.example\n"),
        ("a.csv", f'#,name,url\n1,Ex\0ample,example.com\n2,Books,"{SECOND}"\n'),
        ("a.csv", f'url\nexample.com\n"{SECOND}"\n'),
        ("a.csv", f'example.com\n"{SECOND}"\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_seeds([str(tmp_path / name)], {}) == CLEAN


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "example.com\n\nnot a url\n", "line 3: 'not a url'"),
        ("a.txt", "example.com\n2024\n", "line 2: '2024'"),
        ("a.txt", "me@example.com\n", "line 1"),
        ("a.txt", "http://a.example/ http://b.example/\n", "line 1"),
        ("a.txt", "# nothing\n", "no seed"),
        ("a.csv", 'url,note\nexample.com,"two\nlines"\nn/a,x\n', "line 4: 'n/a'"),
        ("a.csv", "name,where\nEx,example.com\n", "none is headed `url`"),
        ("a.csv", "link,website\na.example,b.example\n", "'link' and 'website'"),
    ],
)
def test_what_is_no_url_is_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=message):
        read_seeds([tmp_path / name], {})


def test_an_argument_with_a_scheme_is_never_a_file():
    assert read_seeds(["http://a.example/robots.txt", "localhost:8000", "127.0.0.1:81/a"], {}) == [
        "http://a.example/robots.txt", "https://localhost:8000/", "https://127.0.0.1:81/a"
    ]  # fmt: skip


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"strings_to_urls": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "hidden":
                sheet.hide()
    return str(path)


@pytest.mark.parametrize(
    "sheets",
    [
        {"a": [["example.com"], [SECOND]]},
        {"a": [[], [None, " example.com "], [], [None, SECOND]], "notes": [["made", 2024]]},
        {"a": [["Our sites"], [], ["#", "Name", "Website"], [1, "Ex", "example.com"], [2, "-"], ["#3", True, SECOND]]},
        {"notes": [["from", "x.example"]], "a": [["URL"], ["example.com"]], "b": [["n", "url"], [1, SECOND]]},
        {"a": [["url"], ["example.com"], [SECOND]], "hidden": [["url"], ["x.example"]], "empty": []},
    ],
)
@pytest.mark.parametrize("name", ["a.xlsx", "a.XLS", "a.com"])
def test_spreadsheets(tmp_path, name, sheets):
    assert read_seeds([workbook(tmp_path / name, **sheets)], {}) == CLEAN


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[], ["url"], ["example.com"], [2024]], "sheet 'a', row 4: '2024' is no URL.*--skip-bad-seeds"),
        ([["Ex", "example.com"]], "sheet 'a' has several columns"),
        ([], "no seed"),
    ],
)
def test_a_fault_in_a_spreadsheet_is_named(tmp_path, rows, message):
    with pytest.raises(UsageError, match=message):
        read_seeds([workbook(tmp_path / "a.xlsx", a=rows)], {})


ERRORS = [
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
    "#NULL!",
    "#NUM!",
    "#SPILL!",
    "#GETTING_DATA",
    "#NV",
    "#ЗНАЧ!",
]
ODS = """<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"><office:body><office:spreadsheet>
<table:table table:name="a">{}</table:table></office:spreadsheet></office:body></office:document-content>"""


def save_as_csv(path, rows):
    path.write_text("\n".join(",".join(row) for row in rows), encoding="utf-8")


def save_as_text_cells(path, rows):
    workbook(path, a=rows)


def save_as_error_cells(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
        for cell in book.active[book.active.max_row]:
            cell.data_type = "e" if cell.value in ERRORS else "s"
    book.save(path)


def save_as_ods(path, rows):
    def cell(text):
        error = ' office:string-value="" calcext:value-type="error"' if text in ERRORS else ""
        return f'<table:table-cell office:value-type="string"{error}><text:p>{text}</text:p></table:table-cell>'

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        archive.writestr("content.xml", ODS.format(table))


@pytest.mark.parametrize("save", [save_as_csv, save_as_text_cells, save_as_error_cells, save_as_ods])
def test_a_sheets_error_value_is_a_bad_row_and_no_comment(tmp_path, save):
    cells = ["#N/A", "a.example", *ERRORS, "b.example"]
    comments = [["# a note"], ["#old.example"]]
    shapes = [
        [[cell] for cell in cells] + comments,
        [["url"], *([cell] for cell in cells), *comments],
        [["url", "name"], *comments, *([cell, "x"] for cell in cells)],
        [["name", "url"], *(["#N/A", cell] for cell in cells), *comments],
        [["rank", "url"], *([f"#{rank}", cell] for rank, cell in enumerate(cells))],
    ]
    for rows in shapes:
        save(path := tmp_path / "list.csv", rows)  # a workbook is told by its content
        found = read_seed_rows([path], {}, skip_bad=True)
        assert [row[:2] for row in found] == [(cell, None if cell in ERRORS else f"https://{cell}/") for cell in cells]
        with pytest.raises(UsageError, match="'#N/A' is no URL"):
            read_seeds([path], {})


def test_a_file_is_never_taken_for_a_domain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example.org").mkdir()
    for name in ("sites.list", "sites.md", "text.xls", "sites"):
        (tmp_path / name).write_text("example.com")
        assert read_seeds([name, "example.org"], {}) == ["https://example.com/", "https://example.org/"]
    (tmp_path / "a.zip").write_bytes(b"PK\x03\x04 and no more")
    (tmp_path / "a.pdf").write_bytes(b"%PDF\0\nexample.com")
    for name, message in {"a.zip": "as a spreadsheet", "a.pdf": "neither text", "none.ods": "Cannot read"}.items():
        with pytest.raises(UsageError, match=message):
            read_seed_rows([name], {}, skip_bad=True)


ROWS = {
    "Example.com/@me#top": ("Example.com/@me#top", "https://example.com/@me"),
    "http://me:s3cret@x@a.example/?to=b@c": ("http://a.example/?to=b@c", "http://a.example/?to=b@c"),
    "HTTP://s3cret@a.example": ("HTTP://a.example", "http://a.example/"),
    "http://me:s3cret/x y@a.example/": ("http://***@a.example/", None),
    "ftp://s3cret@a.example": ("ftp://***@a.example", None),
    "me:s3cret@a.example": ("***@a.example", None),
    "see http://me:s3cret@a.example": ("***@a.example", None),
    "me@a.example": ("me@a.example", None),
    "a.example/list.txt": ("a.example/list.txt", "https://a.example/list.txt"),
}


@pytest.mark.parametrize(("text", "row"), ROWS.items())
def test_rows_reach_the_flow_as_given_but_without_passwords(tmp_path, text, row):
    (path := tmp_path / "a.txt").write_text(f"example.com\n{text}\nexample.com")
    rows = read_seed_rows([path], {}, skip_bad=True)
    assert [each[:2] for each in rows] == [("example.com", CLEAN[0]), row, ("example.com", CLEAN[0])]
    with _as_parameter(rows) as parameter:
        assert read_seed_rows(parameter, {}) == rows


@pytest.mark.parametrize(
    "headings",
    [
        ("url", "expected"),
        ("Old URL", "Expected final URL"),
        ("address", " EXPECTED "),
        ("URL", "expected_destination"),
    ],
)
@pytest.mark.parametrize("form", ["csv", "reversed", "xlsx"])
def test_a_row_may_say_where_it_is_expected_to_end(tmp_path, headings, form):
    ends = {
        "/new?utm_source=a#top": "/new?utm_source=a",
        "//b.test/new": "https://b.test/new",
        "B.test/é": "https://b.test/%C3%A9",
        "http://me:s3cret@b.test": "http://b.test/",
        "#N/A": "#N/A",
        "": None,
    }
    table = [headings, *((f"a.test/{number}", text) for number, text in enumerate(ends))]
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path := tmp_path / "a.xlsx")
    else:
        lines = (",".join(row) if form == "csv" else ";".join(row[::-1]) for row in table)
        (path := tmp_path / "a.csv").write_text("\r\n".join(lines), encoding="utf-16")
    rows = read_seed_rows([path], {})
    assert [row[1:] for row in rows] == [(f"https://a.test/{number}", end) for number, end in enumerate(ends.values())]
    with _as_parameter(rows) as parameter:
        assert read_seed_rows(parameter, {}) == rows


def test_of_several_expected_columns_the_one_with_urls_counts(tmp_path):
    (path := tmp_path / "a.csv").write_text("url,expected redirect,expected url\na.test/old,301,/new")
    assert [row.expected for row in read_seed_rows([path], {})] == ["/new"]


@pytest.mark.parametrize("row", ['a.test/2,"/new', 'a.test/2,/new,"a note', '"a.test/2,/new'])
def test_an_open_quote_hides_no_rows(tmp_path, row):
    (path := tmp_path / "a.csv").write_text(f'url,expected,note\r\na.test/1,/,"a, b"\r\n{row}\r\na.test/3,/\r\n')
    with pytest.raises(UsageError, match='line 3: a " is never closed'):
        read_seed_rows([path], {}, skip_bad=True)


@pytest.mark.parametrize("headings", ["from,expected url", "Expected address;old", "from,expected"])
def test_the_expected_ends_are_never_taken_for_the_seeds(tmp_path, headings):
    separator = ";" if ";" in headings else ","
    (path := tmp_path / "a.csv").write_text(f"{headings}\na.test/old{separator}a.test/new")
    with pytest.raises(UsageError, match="headed `url`"):
        read_seed_rows([path], {})


@pytest.mark.parametrize("user", ["https://bob", "http://bob.smith", "bob"])
@pytest.mark.parametrize("password", ["123#secret", "#secret", "/secret", "?secret", "se#secret", "se/secret"])
def test_a_password_that_ends_the_host_early_is_refused_and_never_shown(user, password):
    seed = f"{user}:{password}@example.com/"
    assert "secret" not in with_login_hidden(seed)
    with pytest.raises(UsageError, match="# as %23") as refusal:
        read_seeds([seed], {})
    assert "secret" not in str(refusal.value)


def test_an_at_sign_after_a_port_is_a_login_only_where_no_url_would_have_one():
    paths = ["/@bob", "/?mail=bob@example.com", "/npm/react@18", "/#/bob@example.com"]
    urls = [f"http://{host}:8080{path}" for host in ("web", "localhost", "example.com", "[::1]") for path in paths]
    assert all(map(as_url, [*urls, "http://localhost:8080/react@18", "https://example.com/a:/b@c"]))
    assert not any(as_url(f"http://bob:123{sign}secret@example.com") for sign in "/?#")
