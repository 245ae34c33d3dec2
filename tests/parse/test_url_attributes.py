"""What a page loads or names."""
# ruff: noqa: E501 - a case a line

import pytest

from linklake.parse.css import urls_in_css
from support.reading import read

CASES = {
    '<a href=/1 ping="/2 /3" hreflang=de>': "a /1, other /2, other /3",
    "<map><area href=/1 alt=x></map><base href=/b/>": "a /1",
    "<link rel=next href=/1><link rel=license href=/2><link rel=pingback href=/3>": "next /1, reference /2, other /3",
    '<link rel="preload" as=image imagesrcset="/1 1x, /2 2x">': "asset /1, asset /2",
    '<img src=/1 srcset="/1 1x,/a,b 2x , /3,, /4 (a, b) 3x,/5">': "asset /1, asset /a,b, asset /3, asset /4, asset /5",
    '<IMG SRC="data:," DATA-SRC=/1 data-srcset="/2 9w" data-original="{{url}}" longdesc=/3>': "asset /1, asset /2, reference /3",
    "<video src=/1 poster=/2><source src=/3><track src=/4></video><audio src=/5>": ", ".join(f"asset /{n}" for n in "12345"),
    "<object data=/1></object><embed src=/2><script src=/3></script><div data=/x data-src=/x>": "asset /1, asset /2, asset /3",
    "<iframe data-src=/1></iframe><table background=/2>": "frame /1, asset /2",
    "<form action=/1><input type=IMAGE src=/2 formaction=/3><input src=/x><button formaction=/4>": "form /1, asset /2, form /3, form /4",
    "<q cite=/1></q><ins cite=/2></ins><p cite=/x itemscope itemid=/3 itemtype='/4 /5'>": "reference /1, reference /2, other /3, other /4, other /5",
    "<svg><a xlink:href=/1></a><image href=/2 xlink:href=/x /><use href=#own /><use xlink:href=/3#a />": "a /1, asset /2, asset /3",
    "<style>@import '/1'; p { background: URL(/2) }</style><p style='background: url(&quot;/3&quot;)'>": "asset /1, asset /2, asset /3",
    "<img src=''><form action=''><a href=/cdn-cgi/l/email-protection#1a>": "",
}  # fmt: skip


@pytest.mark.parametrize("html", CASES)
def test_every_attribute_that_holds_a_url(html):
    found = (f"{link.kind} {link.target_url.removeprefix('http://a.test')}" for link in read(html).links)
    assert ", ".join(found) == CASES[html]


def test_tag_hreflang_and_alt():
    html = "<link rel=alternate hreflang=de-AT href=/1><a href=/2><img src=/3 alt=''></a><img src=/4><img src=/5 alt=' b '>"
    assert [(link.tag, link.hreflang, link.alt) for link in read(html).links] == [
        ("link", "de-AT", None), ("a", None, None), ("img", None, ""), ("img", None, None), ("img", None, "b")
    ]  # fmt: skip


def test_blocks_part_the_words_of_a_link_and_inline_tags_do_not():
    assert read("<a href=/><h3>One</h3><p>t<b>w</b>o<br>three</p>four</a>").links[0].text == "One two three four"


@pytest.mark.parametrize(
    ("css", "urls"),
    [
        ("""a { b: url( 1 ), url("2 )"), Url('3') }""", ["1", "2 )", "3"]),
        ("""@import /* c */ "1" screen; @import url(2);""", ["1", "2"]),
        ("""/* url(x) */ a { content: "url(x)"; b: my-url(x); c: url(#x); d: url() } /* url(x)""", []),
        ("""@namespace svg url(http://x/); a { b: url(a\\ b\\29 c) }""", ["a b)c"]),
        ("""a { b: image-set("1" 1x, url(2) 2x, "3" type("image/avif")) }""", ["1", "3", "2"]),
        ("url(" * 20_000 + "image-set(" * 2_000 + '"' * 20_001, []),
    ],
    ids=range(6),
)
def test_urls_in_css(css, urls):
    assert list(urls_in_css(css)) == urls
