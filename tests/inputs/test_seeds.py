import pytest

from linklake import UsageError
from linklake.inputs.seeds import read_seeds

CLEAN = ["https://example.com/", "https://xn--bcher-kva.example/a,b?c=1;d"]
SECOND = "bücher.example/a,b?c=1;d"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"# my sites\r\n\r\n  HTTPS://Example.COM  # the first\r\n\t{SECOND}\xa0\r\nexample.com"),
        ("a.TXT", f'"example.com"\r{SECOND}\r'),
        ("a.csv", f'name,url\n"Ex, Inc.",example.com\n,\nBücher,"{SECOND}"\n'),
        ("a.csv", f'Our sites;;\r\n;;\r\nNr;Website;Note\r\n1;example.com;a, b\r\n2;"{SECOND}";\r\n'),
        ("a.csv", f'sep=;\nSite;Start URL\nExample;example.com\nBooks;"{SECOND}"'),
        ("a.tsv", f"URL \tDomain\nexample.com\tx.example\n{SECOND}\ty.example\n"),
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
