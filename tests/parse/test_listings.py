import gzip
from datetime import UTC, datetime

import pytest

from linklake.parse.listings import read_listing
from linklake.settings import Settings
from support.listings import rss, urlset
from support.shared import public

A, B = "http://a.test/a", "http://a.test/b"
XML = urlset(A, B)
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
DOCTYPE = f'<!DOCTYPE x [<!ENTITY e0 "ha>">{LAUGHS}<!ENTITY file SYSTEM "file:///no/such/file">]>'


def read(body, **settings):
    return read_listing("http://a.test/map", {}, body.encode() if isinstance(body, str) else body, Settings(**settings))


def targets(document):
    return [link.target_url for link in document.links]


@pytest.mark.parametrize(
    "body",
    [
        XML,
        "\ufeff\n \n" + XML,
        XML.encode("utf-16"),
        gzip.compress(gzip.compress(XML.encode())),
        gzip.compress(XML[:99].encode()) + gzip.compress(XML[99:].encode()),
        XML.replace("?>", '?><?xml-stylesheet href="s.xsl"?><!-- <url><loc>/no</loc></url> -->'),
        XML.replace("<", "<s:").replace("<s:/", "</s:").replace("<s:?", "<?"),
        XML.replace("<url>", "<url><image:image><image:loc>/i.png</image:loc></image:image>"),
        urlset(f"\n  <![CDATA[{A}]]>\n", "/b"),
        f"\ufeff{A}\r\n\r\n  {B}  \r\n",
        gzip.compress(f"{A}\r{B}".encode()),
        rss("a", B).body,
        '<feed><entry><link href="a"/></entry><entry><id>c</id><link href="b"/></entry></feed>',
    ],
    ids=range(13),
)
def test_every_form_gives_the_same_urls(body):
    document = read(body)
    assert (targets(document), document.error) == ([A, B], None)


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (urlset(A, "/n&ordm;1", "mailto:x", "", B), "broken sitemap"),
        (urlset(A, B, "/cut")[:-45], "broken sitemap"),
        (urlset(A, "/&e9;", "/&file;", B).replace("?>", "?>" + DOCTYPE), "broken sitemap"),
        (f"{A}\nnot a url\n{B}", "broken sitemap"),
        (gzip.compress(XML.encode())[:-6], "encoding"),
        (gzip.compress(XML.encode() + b" " * 60 * 2**20, 1), "too large"),
        (rss(A, B).body.replace("on " + A, "Q & A"), "broken feed"),
        (DOCTYPE + rss(A, B).body.replace("News", "&e9;&file;"), "broken feed"),
    ],
    ids=range(8),
)
def test_a_fault_is_named_and_the_good_entries_are_kept(body, error):
    document = read(body)
    assert (targets(document), document.error.partition(":")[0]) == ([A, B], error)
    assert "ha>" not in str(document.columns)


def test_escapes_are_undone_once_and_a_stray_ampersand_is_kept():
    assert targets(read(urlset("/?a&amp;b", "/?a&copy=1", "<![CDATA[/?a&amp;c]]>", "/?&#97;"))) == [
        "http://a.test/" + query for query in ("?a&b", "?a&copy=1", "?a&amp;c", "?a")
    ]


@pytest.mark.parametrize(("entries", "error"), [(50_000, None), (50_001, "too many links")])
def test_the_protocols_limit_on_urls(entries, error):
    document = read(urlset(*(f"/{n}" for n in range(entries))), max_size=1000)
    assert (len(document.links), document.error and document.error.partition(":")[0]) == (50_000, error)


def test_lastmod():
    times = ["2020", "2020-02", "2020-02-03", "2020-02-03T05:00+01:00", "yesterday", "0001-01-01T00:00+01:00"]
    parts = [(2020, 1, 1), (2020, 2, 1), (2020, 2, 3), (2020, 2, 3, 4)]
    found = [link.lastmod for link in read(urlset(*((A, time) for time in times))).links]
    assert found == [*(datetime(*part, tzinfo=UTC) for part in parts), None, None]


@pytest.mark.parametrize("body", ["", "Not found", "<!doctype html><html><p>\nhttp://a.test/\n", "<svg/>", __file__])
def test_other_bodies_are_no_listing(body):
    assert read(body) is None


def test_crawler_commons_files():
    files = [path for path in public("crawler-commons").rglob("*.*") if path.is_file()]
    documents = {path.name: read(path.read_bytes()) for path in files}
    assert len(documents) == 19
    assert [name for name, document in documents.items() if not document.links] == []
    assert len(documents["sitemap-images.xml"].links) == 1
    assert {link.kind for link in documents["sitemap.index.xml"].links} == {"sitemap_file"}


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (f"<guid>{A}</guid>", [A]),
        (f'<guid isPermaLink="True"> <![CDATA[{A}]]> </guid><link/>', [A]),
        ("<guid>/a?x&amp;y</guid>", [A + "?x&y"]),
        (f"<guid>{B}</guid><link>{A}</link>", [A]),
        (f'<guid isPermaLink="false">{A}</guid>', []),
        ("<guid>12345</guid>", []),
        ('<guid isPermaLink="true">5f2b at a.test</guid>', []),
        ("<guid>urn:uuid:1</guid>", []),
    ],
)
def test_a_guid_is_a_link_only_if_it_is_a_permalink(item, expected):
    assert targets(read(f'<rss version="2.0"><channel><item>{item}</item></channel></rss>')) == expected


@pytest.mark.parametrize(
    ("links", "expected"),
    [("", []), ('<link rel="enclosure" href="a"/>', []), ('<link type="application/pdf" href="a"/>', [A])],
)
@pytest.mark.parametrize("name", [B, "b"])
def test_an_atom_id_is_no_link(name, links, expected):
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>{name}</id>{links}</entry></feed>'
    assert targets(read(feed)) == expected


ITEM = f"<rss><channel><item><title>{{}}</title><link>{A}</link></item></channel></rss>"


@pytest.mark.parametrize(
    "reference", ["&#xD83D;&#xDE00;", "&#55357;", "&#x110000;", f"&#{'9' * 5000};", "&amp;#xD800;"]
)
def test_a_reference_to_no_character_costs_no_entry(reference):
    for title in (reference, f"& {reference}", f"<![CDATA[<b>{reference}</b>]]>"):
        (link,) = read(ITEM.format(title)).links
        assert link.text.encode()


@pytest.mark.parametrize("listing", [XML, ITEM.format("t")])
@pytest.mark.parametrize(
    "notice",
    ["Warning: x\n", "<br />\n<b>Notice</b>: x<br />", "<font size='1'><table><tr><th>x</th></tr></table></font>"],
)
def test_a_notice_before_the_root_costs_no_entry(notice, listing):
    document = read(notice + listing)
    assert (targets(document)[0], document.error[:6]) == (A, "broken")
    assert read(f"<html><body>{listing}") is None


def test_hreflang_links_come_after_the_entries_and_name_their_page():
    first = """<xhtml:link rel="alternate" hreflang="de" href="/de?a=1&amp;b=2"/><x:link href='/' hreflang = 'x-default'
        rel='alternate'></x:link><!-- <xhtml:link rel="alternate" hreflang="fr" href="/fr"/> -->"""
    second = '<xhtml:link rel="alternate" media="handheld" href="/m"/><xhtml:link rel="alternate" hreflang="it"/>'
    document = read(f"<urlset><url>{first}<loc>{A}</loc></url><url><loc>{B}</loc>{second}</url></urlset>")
    assert [(link.kind, link.target_url, link.hreflang, link.text) for link in document.links] == [
        ("sitemap", A, None, None),
        ("sitemap", B, None, None),
        ("alternate", "http://a.test/de?a=1&b=2", "de", A),
        ("alternate", "http://a.test/", "x-default", A),
    ]


def test_hreflang_links_cost_a_full_sitemap_no_entry():
    entry = '<url><loc>/{}</loc><link rel="alternate" hreflang="de" href="/de"/></url>'
    document = read(f"<urlset>{''.join(map(entry.format, range(50_000)))}</urlset>")
    assert (len(document.links), document.error) == (100_000, None)
