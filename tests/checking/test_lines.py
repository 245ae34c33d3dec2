import gzip

import pytest

from linklake.checking.formats import FORMATS, Result
from linklake.checking.lines import Source, Wanted, first_lines
from linklake.checking.places import Located
from linklake.urls.parameters import Parameters

SITE = "http://a.test/"


def line(text, path, kind="html", role=None, encoding="utf-8"):
    wanted = Wanted(SITE + path, role)
    return first_lines(Source(SITE, kind, {}, text.encode(encoding), Parameters()), {wanted}).get(wanted)


@pytest.mark.parametrize(
    ("text", "path", "number"),
    [
        ("<a href=x>1</a>\n<a href=x>2</a>", "x", 1),
        ("<!-- <a href=x> -->\n<code>x</code>\n<template><a href=x></a></template>\n<a href=x>", "x", 4),
        ('<a\n class="xx"\n href="x"\n>', "x", 3),
        ('<a href="x">1</a>\n<a href="x#y">2</a>', "x#y", 2),
        ('<a\nhref="x?a=1&amp;b=2&amp;utm_source=c">', "x?a=1&b=2", 2),
        ('\n<a href="&#120;">', "x", 2),
        ('<base href="/sub/">\n<a href="/x"></a>\n<a href="x">', "sub/x", 3),
        ('<img srcset="a.png 1x,\n  b.png 2x">', "b.png", 2),
        ("<style>\np {}\nb { background: url(x.png) }\n</style>", "x.png", 3),
        ('\n<meta http-equiv="refresh" content="0; url=x">', "x", 2),
        ("<p>é😀\f\u2028\n<a href='é'>", "%C3%A9", 2),
        ("<p>filler</p>\n" * 5000 + "<a href=x>", "x", 5001),
        ("<a href=y>", "x", None),
    ],
    ids=lambda value: str(value)[-20:],
)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_the_line_of_a_link_in_a_page(text, path, number, newline, encoding):
    assert line(text.replace("\n", newline), path, encoding=encoding) == number


def test_a_url_has_a_line_for_each_of_its_roles():
    text = "<link rel=canonical href=x>\n<img src=x>\n<a href=x>"
    assert [line(text, "x", role=role) for role in ("canonical", "asset", "link")] == [1, 2, 3]


def test_of_several_links_to_a_url_the_one_at_fault_gives_the_line():
    good = "<a href=x hreflang=de><img src=x alt=''>text</a>"
    text = f"{good}\n<a href=x></a>\n<a href=x rel='ugc NoFollow'>x</a>\n<img src=x>\n<link href=x hreflang=de>"
    assert [line(text, "x", role=role) for role in ("nameless", "nofollow", "without_alt", "hreflang")] == [2, 3, 4, 5]
    assert line(f"<a href=x>{'text ' * 2000}</a>\n<a href=x></a>", "x", role="nameless") == 2


def test_the_line_in_a_style_sheet_a_sitemap_and_a_feed():
    assert line("a { background: url(big-x.png) }\nb { background: url('x.png') }", "x.png", "css") == 2
    assert line(f"<urlset>\n<url><loc>{SITE}ab</loc></url>\n<url><loc>\n{SITE}a</loc></url>", "a", "sitemap") == 4
    assert line(f"<urlset>\n<url><loc><![CDATA[{SITE}a]]></loc></url>", "a", "sitemap") == 2
    assert line(f"{SITE}a\n{SITE}b\n", "b", "sitemap") == 2
    assert line('<feed>\n<entry><link href="/a?b=1&amp;c=2"/></entry>', "a?b=1&c=2", "feed") == 2


@pytest.mark.parametrize(
    ("kind", "media_type", "body"),
    [
        ("html", "application/xhtml+xml", b'<title/><script src="s.js"/>\n<a href="x"/>'),
        ("sitemap", "application/gzip", gzip.compress(f"<urlset>\n<url><loc>{SITE}x</loc></url>".encode(), mtime=0)),
    ],
    ids=["xhtml", "gzip"],
)
def test_a_file_is_read_as_the_crawl_has_read_it(kind, media_type, body):
    source, wanted = Source(SITE, kind, {"content-type": media_type}, body, Parameters()), Wanted(f"{SITE}x", None)
    assert first_lines(source, {wanted}) == {wanted: 2}


@pytest.mark.parametrize("format", FORMATS)
def test_a_name_or_a_detail_gives_no_command_to_a_ci_runner(format):
    evil = "::stop-commands::x\n::add-mask::y ##[error]z ##vso[task.complete]"
    finding = Located(f"{evil},line=9", 3, "broken_link", "error", f"100% {evil}", SITE, SITE)
    lines = "\n".join(FORMATS[format](Result([evil], [finding], {}, [], [evil]))).split("\n")
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert [line for line in lines if line not in commands and ("##[" in line or "##vso[" in line)] == []
    assert len(commands) == (format == "github")
    for command in commands:
        properties = command.split("::")[1].removeprefix("error ").split(",")
        assert properties[1:] == ["line=3", "title=broken_link"]
        assert "100%25 " in command
