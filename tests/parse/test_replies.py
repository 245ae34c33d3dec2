"""What a reply's headers mean, and what becomes of a page that cannot be read."""

import pytest

from linklake.crawling.rows.documents import read_document
from linklake.crawling.rows.page_rows import ReadPage, page_tables
from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.lake.schema import LINKS, PAGE_PARTS
from linklake.parse.directives import directives, join_lines
from linklake.parse.document import Document, Link
from linklake.parse.media_types import content_type
from linklake.settings import Settings
from linklake.workers.limits import ParseLimits, Unreadable

REQUEST = CrawlRequest(**dict.fromkeys(CrawlRequest._fields) | {"url": "http://a.test/d/p", "host": "a.test"})


def answer(headers, body=None, status=200):
    return read_document(REQUEST, Reply(status=status, headers=headers, body=body), Settings())


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Text/HTML ; Charset=KOI8-R ", ("text/html", "koi8-r")),
        ("text/html,text/html", ("text/html", None)),
        ("text/html, charset=utf-8", ("text/html", None)),
        ("text/html charset=utf-8", ("text/html", None)),
        ("text/plain;charset=gbk, text/html", ("text/html", None)),
        ("text/html;charset=gbk;a=b, text/html;x=y", ("text/html", "gbk")),
        ("text/html;charset=gbk, x/x, text/html", ("text/html", None)),
        ("text/html;charset=gbk, text/html;charset=big5", ("text/html", "big5")),
        ('text/html;;x=",text/plain;charset=a";charset="gbk";charset=big5', ("text/html", "gbk")),
        ("text/html, */*, cannot-parse,", ("text/html", None)),
        ("html", ("", None)),
    ],
)
def test_the_last_valid_content_type_counts(header, expected):
    assert content_type(header) == expected


def test_a_link_header_counts_on_any_file():
    header = (
        '<a,b>; title="x, <y>; rel=canonical"; rel=next; rel=canonical, </c>; rel=canonical; anchor="/other", '
        '<mailto:x>; rel=author, </caf\xc3\xa9>;REL="Canonical", </de>; rel="alternate"; hreflang=de'
    )
    document = answer({"content-type": "application/pdf", "link": header})
    assert [(link.target_url[13:], link.kind, link.hreflang) for link in document.links] == [
        ("/d/a,b", "next", None), ("/caf%C3%A9", "canonical", None), ("/de", "alternate", "de")
    ]  # fmt: skip
    assert document.columns["canonical_url"] == "http://a.test/caf%C3%A9"
    assert answer({"link": header}, status=404).links == []


def test_a_link_header_adds_to_the_page():
    body = b"<base href=/b/><meta name=robots content=nofollow><link rel=canonical href=/tag>"
    document = answer({"content-type": "text/html", "link": "</tag>; rel=canonical, <2>; rel=next"}, body)
    assert [(link.target_url[13:], link.tag, link.nofollow) for link in document.links] == [
        ("/tag", "link", True), ("/d/2", "header", True)
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, None, 200),
        ({"content-type": "text/css"}, b"", 200),
        ({}, b"<urlset/>", 200),
        ({"location": "/"}, None, 301),
    ],
)
def test_noindex_counts_on_any_file(headers, body, status):
    assert answer(headers | {"x-robots-tag": "none"}, body, status).columns["noindex"]
    assert not answer(headers | {"x-robots-tag": "otherbot: none"}, body, status).columns["noindex"]


@pytest.mark.parametrize("other", ["otherbot: nofollow", "notranslate, otherbot: nofollow"])
@pytest.mark.parametrize("own", ["noindex", "max-snippet: 20, noindex", "linklake: noindex"])
def test_each_x_robots_line_starts_afresh(own, other):
    for lines in ([own, other], [other, own]):
        assert directives([join_lines(lines)], "linklake") - {"notranslate"} == {"noindex"}


@pytest.mark.parametrize(
    ("error", "start"),
    [
        (KeyError("\ud800"), "internal error: KeyError at limits.py"),
        (BaseException("a panic"), "internal error: BaseException"),
        (MemoryError(), "too complex"),
    ],
)
def test_a_bug_is_told_from_a_limit(tmp_path, error, start):
    def parser():
        raise error

    with pytest.raises(Unreadable, match=f"^{start}[ -~]*$"):
        ParseLimits(tmp_path / "note", {}).parse(10**11, parser)


@pytest.mark.parametrize(
    "bad", [{"text": "\ud800"}, {"columns": {"word_count": "x"}}, {"links": [Link("http://a.test/", "a", "\udc00")]}]
)
def test_a_value_that_cannot_be_stored_costs_only_its_page(bad):
    documents = [Document("html", **bad), Document("html", [Link("http://a.test/good", "a")])]
    pages = [
        ReadPage(REQUEST, Reply(status=200, body=bytes(n), error="cut"), document, content_hash=str(n))
        for n, document in enumerate(documents)
    ]
    tables = page_tables(pages, 1)
    assert [error and error[:14] for error in tables[PAGE_PARTS]["error"].to_pylist()] == ["internal error", "cut"]
    assert tables[LINKS]["target_url"].to_pylist() == ["http://a.test/good"]
