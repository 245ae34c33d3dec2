import random

import pytest
from bs4 import BeautifulSoup
from w3lib.encoding import resolve_encoding

from linklake.demo.sites import build
from linklake.parse.encoding import decode
from linklake.parse.html import is_html
from linklake.urls.normalize import normalize
from support.reading import read, targets
from support.shared import public


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="">s</a><a href>s</a><a href="#x"></a><a href="?y"></a><a href="http:"></a><a name=n></a>',
         ["/dir/page?q"] * 3 + ["/dir/page?y", "/dir/page?q"]),
        ('<a href="x"></a><base target=_top><base href="/b/"><base href="/c/">', ["/b/x"]),
        ('<base href="http://["><a href="x"></a>', ["/dir/x"]),
        ('<a href="http://[x]/"></a><a href="tel:1"></a><A HREF=\'\n /a\tb \'></a><a href="?a&amp;b&copy=1">',
         ["/ab", "/dir/page?a&b&copy=1"]),
        ("<!-- <a href=a> --><script>'<a href=b>'</script><textarea><a href=c></textarea><template><a href=d>", []),
        ("<map><area href=/a></map><iframe src=/b></iframe><noscript><a href=/c></a></noscript>", ["/a", "/b", "/c"]),
        ("<frameset><frame src=/a></frameset>", ["/a"]),
    ],
)  # fmt: skip
def test_links_are_resolved_as_a_browser_would(html, expected):
    assert targets(html) == expected


@pytest.mark.parametrize("content", ["0;url=/b", "5; URL = '/b' x", "0,/b", '0.5 url="/b', " 0 ; url=\n/b"])
def test_refresh(content):
    assert targets("", headers={"refresh": content}) == ["/b"]
    assert targets(f'<META HTTP-EQUIV=Refresh content="{content.replace(chr(34), "&quot;")}">') == ["/b"]


def test_a_refresh_without_a_url_is_no_link():
    assert targets('<meta http-equiv=refresh content="30"><meta http-equiv=refresh content="url=/x">') == []


def test_kinds_texts_and_regions():
    links = read("""<link rel=canonical href=/1><link rel=alternate hreflang=de href=/2>
        <link rel=alternate type=application/atom+xml href=/3><link rel="alternate stylesheet" href=/4>
        <header><nav><a href=/5> A
        <b>b</b><style>x{}</style></a></nav><a href=/6><img src=/7 alt=Logo></a></header>
        <div role=contentinfo><a href=/8></a></div><a href=/9>z</a>""").links
    assert [link.kind for link in links] == ["canonical", "alternate", "feed", "asset", "a", "a", "asset", "a", "a"]
    assert [(link.text, link.region) for link in links if link.kind == "a"] == [
        ("A b", "nav"), ("Logo", "header"), (None, "footer"), ("z", "main")
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("head", "header", "rel", "nofollow"),
    [
        ("", "", "ugc\tNoFollow", True),
        ("", "", "nofollowers", False),
        ('<meta name=ROBOTS content="noindex, NOFOLLOW">', "", "", True),
        ("<meta name=linklake content=none>", "", "", True),
        ("<meta name=otherbot content=nofollow>", "", "", False),
        ("", "max-snippet: 5, nofollow", "", True),
        ("", "max-image-preview: none", "", False),
        ("", "otherbot: noindex, nofollow", "", False),
        ("", "otherbot: noindex, linklake: nofollow", "", True),
    ],
)
def test_nofollow(head, header, rel, nofollow):
    assert read(f'{head}<a href=x rel="{rel}">', headers={"x-robots-tag": header}).links[0].nofollow == nofollow


def test_the_title_is_the_first_html_one():
    assert read("<svg><title>Icon</title></svg>").columns["title"] is None
    assert read("<svg><g><title>Icon</title></g></svg><title> A\n b</title><title>c</title>").columns["title"] == "A b"


def test_text_has_one_block_a_line():
    document = read("<h1>A<br>b</h1>c<p id=p>un<b>broken</b>\n word<script>x</script><a name=n></a><footer>f</footer>")
    assert document.text == "A\nb\nc\nunbroken word\nf"
    assert [document.columns[name] for name in ("h1", "word_count", "anchor_ids")] == ["A b", 6, ["p", "n"]]


FRENCH = "La bibliothèque est fermée le lundi, mais vous pouvez emprunter des livres tous les autres jours. "
ENGLISH = "The library is closed on Mondays, but you may borrow books on all the other days. "


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Die Bibliothek ist am Montag geschlossen.\x0b\x7f\ufffe An allen anderen Tagen ist sie offen.", "de"),
        ("הספרייה סגורה ביום שני, ובכל שאר הימים אפשר לשאול ספרים", "he"),
        ("春になると川の水が増えるので、船は東の岸に沿って進みます。" * 30, "ja"),
        ("이 문서는 Apache HTTP Server 의 VirtualHost 와 ServerName 지시어를 사용하는 방법을 설명한다.", "ko"),
        ("本模块提供了根据客户端请求的特征来控制访问的功能。", "zh"),
        (f"{FRENCH * 9}<p>{ENGLISH * 4}<p>{FRENCH * 9}", "fr"),
        (f"{FRENCH}<pre>{ENGLISH * 50}</pre>", "fr"),
        (f"{FRENCH * 3}{'<li>Read more about this' * 200}", "fr"),
        (f"<pre>{ENGLISH * 5}</pre>", "en"),
    ],
)
def test_the_language_is_detected_whatever_is_declared(text, lang):
    columns = read(f"<html lang=en-GB><p>{text}").columns
    assert (columns["declared_lang"], columns["lang"]) == ("en-GB", lang)


@pytest.mark.parametrize(
    "text", ["", "12 34 " * 100, "Not found", "esk8.news esk8 calc donate now", "Menu Login Agenda Media Contact"]
)
@pytest.mark.parametrize(
    ("declared", "lang"), [("de-AT", "de"), ("EN_us", "en"), ("", None), ("und", None), ("{{lang}}", None)]
)
def test_too_little_text_has_the_declared_language_or_none(text, declared, lang):
    assert read(f"<html lang='{declared}'><p>{text}").columns["lang"] == lang


@pytest.mark.parametrize(
    "noise",
    [
        "€9 360° → “so”".encode().decode("latin-1"),
        "s\u2063p\u2063o\u2063n\u2063s\u2063o\u2063r",
        "<p>" + "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor. " * 3 + "<p>",
    ],
)
def test_what_is_no_word_does_not_turn_the_language(noise):
    assert read(f"<p>{f'{ENGLISH} {noise} ' * 12}").columns["lang"] == "en"


@pytest.mark.parametrize(
    ("charset", "head", "codec"),
    [
        ("", "<meta charset=koi8-r>", "koi8-r"),
        ("; charset=windows-1251", "<meta charset=koi8-r>", "cp1251"),
        ("; charset=windows-1251", "", "utf-8-sig"),
        ("; charset=no-such", "<meta charset=koi8-r>", "koi8-r"),
        ('; charset="x-sjis"', "", "shift_jis"),
        ("", "<meta charset=utf-16>", "utf-8"),
        ("", "", "utf-16"),
    ],
)
def test_encodings(charset, head, codec):
    body = f"{head}<title>Погода</title>".encode(codec)
    assert read(body, headers={"content-type": f"text/html{charset}"}).columns["title"] == "Погода"


def test_html5libs_encoding_cases():
    cases = [
        case for file in public("html5lib-encoding").glob("*.dat") for case in file.read_bytes().split(b"#data\n")[1:]
    ]
    same_label = same_text = 0
    for data, _, label in (case.partition(b"\n#encoding\n") for case in cases):
        expected, (found, text) = resolve_encoding(label.split()[0].decode()), decode("http://a.test/", {}, data)
        same_label += expected == found
        same_text += expected == found or text.strip() == data.decode(expected, "replace").strip()
    assert (len(cases), same_label, same_text) == (82, 47, 82)


def test_a_page_may_break_off_anywhere():
    body = "<!doctype html><META charset=utf-8><!-- é --><title>&#xD800;\0</title><a href='/é?\ud7ff'>x</a>".encode()
    for end in range(len(body) + 1):
        document = read(body[:end])
        assert (document.columns["title"] or "").encode() is not None
    assert len(document.links) == 1


@pytest.mark.parametrize(("media_type", "body", "expected"), [
    ("", b"\n<!DOCTYPE html>", True), ("", b"%PDF", False), ("application/json", b"<html>", False)
])  # fmt: skip
def test_only_a_missing_type_is_sniffed(media_type, body, expected):
    assert is_html(media_type, body) == expected


@pytest.mark.parametrize(
    ("filler", "error"),
    [
        ("<div>" * 400_000, None),
        ("<ul><li>" * 250_000, None),
        ("<span><div></span>" * 100_000, None),
        ("<p " + " ".join(f'a{n}=">"' for n in range(100_000)) + ">", None),
        ("<a href=/first>x</a>" * 50_001, "too many links"),
        ("<table>" + "<tr><td><font size=2>old</td>" * 9_000 + "</table>" + "<p>x<br><li>y" * 9_000, None),
        ("<select>" + "<option>x" * 100_000 + "</select><script>" + "<div>" * 9_000 + "</script>", None),
    ],
    ids=range(7),
)
def test_only_the_limit_on_links_cuts_a_page(filler, error):
    document = read(f"<a href=/first>x</a>{filler}<a href=/last>x</a>")
    assert (document.error and document.error.partition(":")[0]) == error
    assert {link.target_url[13:] for link in document.links} == ({"/first"} if error else {"/first", "/last"})


def test_links_equal_beautifulsoups():
    chance = random.Random(1)
    hrefs = ["x", "../y", "?q=1&amp;r", "#f", "//b.test", " /z ", "mailto:a", "é", "", "http://["]
    shapes = [
        '<a href="{}">t</a>',
        "<p><A class=c HREF='{}'><b>t</b></A>",
        '<li><area href="{}">',
        "<!-- <a href={}> -->",
    ]
    made = ["".join(chance.choice(shapes).format(chance.choice(hrefs)) for _ in range(30)) for _ in range(50)]
    pages = {url: resource.body for url, resource in build(0).items() if "<html" in resource.body}
    for url, html in [*pages.items(), *((f"http://a.test/{n % 3}/{n}?n", html) for n, html in enumerate(made))]:
        expected = [normalize(tag["href"], url) for tag in BeautifulSoup(html, "lxml").select("a[href], area[href]")]
        found = [link.target_url for link in read(html, url).links if link.kind == "a"]
        assert found == list(filter(None, expected))


@pytest.mark.parametrize(
    ("html", "region"),
    [
        ("<div><footer>", "footer"),
        ("<article><div><header>", "main"),
        ("<main><footer>", "main"),
        ("<section><header>", "main"),
        ("<div role=article><footer>", "main"),
        ("<aside><header>", "aside"),
        ("<article><header><nav>", "nav"),
        ("<main><footer role='ContentInfo group'>", "footer"),
    ],
)
def test_a_header_or_footer_belongs_to_its_section(html, region):
    assert read(f"{html}<a href=x>").links[0].region == region


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("café au lait", 3),
        ("今日は、雨。", 4),
        ("用 Python 3写code！", 5),
        ("한국어 단어", 2),
        ("ภาษาไทย ok", 3),
        ("𠮷", 1),
    ],
)
def test_words_are_counted_in_any_script(text, words):
    assert read(text).columns["word_count"] == words


@pytest.mark.parametrize("tag", ["script", "title", "iframe", "textarea", "style", "a", "nav", "select"])
def test_in_xhtml_a_self_closed_tag_is_empty(tag):
    xhtml = f'<html xml:lang="de"><body><{tag} id="a/>b" /><h1>A<br/><![CDATA[<b> & c]]></h1><a href="/x">x</a>'
    document = read(xhtml, headers={"content-type": "application/xhtml+xml"})
    assert (document.columns["h1"], document.columns["declared_lang"]) == ("A <b> & c", "de")
    assert [(link.text, link.region) for link in document.links] == [("x", "main")]


@pytest.mark.parametrize("codec", ["koi8-r", "shift_jis", "iso-8859-5"])
def test_a_late_meta_sets_the_encoding(codec):
    head = f"<head><style>{'a{}' * 30_000}</style><meta charset={codec}><title>Я</title>"
    assert read(head.encode(codec)).columns["title"] == "Я"
