import pytest

from linklake.fingerprints.third_parties import third_parties
from linklake.parse.tree import Tree


def loads(html):
    return [(row["domain"], row["kind"]) for row in third_parties("https://www.site.co.uk/a/", Tree(html))]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ('<script src="//cdn.other.com/a.js"></script>', "script"),
        ('<script src=" HTTPS://Other.com:8443"></script>', "script"),
        ('<link rel="modulepreload" href="https://other.com/a.js">', "script"),
        ('<link rel="Stylesheet" href="https://other.com/a">', "style"),
        ('<style>@import url("https://other.com/css?wght@400;700");</style>', "style"),
        ('<link rel="preload" as="font" href="https://other.com/a">', "font"),
        ("<style>@font-face { src: url(https://other.com/a) }</style>", "font"),
        ("<style>@font-face { src: url(a) } p { background: url(//other.com/a) }</style>", "image"),
        ('<p style="background: url(//other.com/a.png)">', "image"),
        ('<img src="a.png" srcset="b.png 1x, https://other.com/c.png 2x">', "image"),
        ('<img data-src="https://other.com/a.png">', "image"),
        ('<picture><source srcset="https://other.com/a.webp"></picture>', "image"),
        ('<video poster="https://other.com/a.png"></video>', "image"),
        ('<link rel="shortcut icon" href="https://other.com/a.ico">', "image"),
        ('<base href="https://other.com/"><img src="a.png">', "image"),
        ('<iframe src="https://other.com/"></iframe>', "frame"),
        ('<video><source src="https://other.com/a.mp4"></video>', "media"),
    ],
)
def test_kinds(html, kind):
    assert loads(html) == [("other.com", kind)]


@pytest.mark.parametrize(
    "html",
    [
        '<a href="https://other.com/">a</a><form action="https://other.com/"></form>',
        '<link rel="canonical" href="https://other.com/"><link rel="dns-prefetch" href="//other.com">',
        '<link rel="preconnect" href="https://other.com"><meta property="og:image" content="https://other.com/a">',
        '<script src="https://static.site.co.uk/a.js"></script><img src="/a.png">',
        '<img src="data:image/png;base64,AAAA"><iframe src="about:blank"></iframe><img src="http://[">',
        '<base href="https://other.com/"><img src=""><img src="#">',
        "<style>/* url(https://other.com/a.png) */</style>",
        '<template><img src="https://other.com/a.png"></template>',
    ],
)
def test_what_is_not_loaded_from_another_domain(html):
    assert loads(html) == []


def test_rows_are_sorted_and_distinct():
    html = '<script src="//b.com/1"></script><img src="//x.b.com/1"><img src="//y.b.com/2"><img src="//a.co.uk/">'
    assert loads(html) == [("a.co.uk", "image"), ("b.com", "image"), ("b.com", "script")]
