"""JSON-LD, microdata and Open Graph."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklake.parse.structured_data import read_structured_data
from linklake.parse.tree import Tree

URL = "http://shop.test/oars/ash"
OAR = '{"@type": "Product", "name": "Oar"}'


def script(text, media_type="application/ld+json"):
    return f'<script type="{media_type}">{text}</script>'


def items(html):
    found = read_structured_data(URL, Tree(html))
    return [(item.format, item.type, json.loads(item.data.encode(), parse_constant=pytest.fail)) for item in found]


@pytest.mark.parametrize(
    "text",
    [
        OAR,
        f"{OAR};",
        f"\ufeff[{OAR},],",
        '{"@type": "Product", "name": "Oar",\n}',
        f"<![CDATA[{OAR}]]>",
        f"//<![CDATA[\n{OAR}\n//]]>",
        f"//<![CDATA[ {OAR} //]]>",
        f"/* <![CDATA[ */ {OAR} /* ]]> */",
        f"<!-- {OAR} -->",
        f"<!--\n{OAR}\n//-->",
        f'<!-- a 5" [note -->{OAR}<!-- end -->',
        '// it\'s "ours\n{"@type": "Product", /* } */ "name": "Oar" // the name\n}',
        '{"@type": "Product",\n// "offers": {"price": 1},\n"name": "Oar"}',
        OAR.replace('"', "&quot;"),
        f'{{"broken": nothing}} {OAR}',
        f'{{"@graph": {OAR}}}',
    ],
)
def test_json_ld_as_sites_write_it(text):
    assert items(script(text)) == [("json-ld", "Product", json.loads(OAR))]


@pytest.mark.parametrize("media_type", ["Application/LD+JSON", " application/ld+json; charset=utf-8"])
def test_media_type(media_type):
    assert len(items(script(OAR, media_type) + script(OAR, "application/json"))) == 1


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"one\n\ttwo"', "one\n\ttwo"),
        ('"http://a.test/*b*/ ,} <![CDATA[ -->"', "http://a.test/*b*/ ,} <![CDATA[ -->"),
        (r'"it\'s C:\data \\\" \u00e9"', "it's C:\\data \\\" é"),
        (r'"\ud83d \ud83d\ude00"', "\ufffd 😀"),
        ("[NaN, -Infinity, 1e999, 1.5]", [None, None, None, 1.5]),
    ],
)
def test_values(written, value):
    assert items(script(f'{{"a": {written}}}')) == [("json-ld", None, {"a": value})]


def test_each_member_is_an_item_and_keeps_the_context():
    graph = {"@context": "c", "@graph": [{"@type": ["https://schema.org/Book", "Product"]}, 3, {"@type": {}}]}
    found = items(script(f"{json.dumps(graph)}, [{OAR}, {OAR}]{OAR}"))
    assert [name for _, name, _ in found] == ["Book", None, "Product", "Product", "Product"]
    assert found[1][2] == {"@context": "c", "@type": {}}


@pytest.mark.parametrize("bad", ["", "null", '{"a": "', "[" * 5000 + "]" * 5000, f'{{"a": {"9" * 5000}}}'], ids=len)
def test_a_bad_block_costs_only_itself(bad):
    assert len(items(script(OAR) + script(bad) + script(OAR))) == 2


@settings(deadline=None, derandomize=True)
@given(
    st.dictionaries(st.sampled_from("ab"), st.text(st.sampled_from('"\\/*,]}<!->&\n a')) | st.integers(), min_size=1)
)
def test_valid_json_is_never_changed(data):
    assert items(script(json.dumps(data))) == [("json-ld", None, data)]


def test_microdata():
    html = """<div itemscope itemtype="https://schema.org/Product" itemref="more">
        <h1 itemprop="name">Ash <b>oar</b><script>a()</script></h1><img itemprop="image" src="a.jpg">
        <p itemprop="offers" itemscope><span itemprop="price" content="20">$20</span>
        <time itemprop="validFrom" datetime="2021-03-04">today</time></p></div>
        <img id="more" itemprop="image" src="/b.jpg">"""
    data = {
        "@type": "https://schema.org/Product",
        "name": "Ash oar",
        "image": ["http://shop.test/oars/a.jpg", "http://shop.test/b.jpg"],
        "offers": {"price": "20", "validFrom": "2021-03-04"},
    }
    assert items(html) == [("microdata", "Product", data)]


def test_microdata_that_refers_to_itself_stays_small():
    names = " ".join(f"n{n}" for n in range(12))
    html = "".join(f'<p id={name} itemscope itemprop="a b" itemref="{names}"></p>' for name in names.split())
    assert 0 < sum(len(item.data) for item in read_structured_data(URL, Tree(html))) < 20_000


def test_open_graph():
    html = "<meta property=og:type content=article><meta name=OG:image content=a><meta property=og:image content=b>"
    assert items(html) == [("opengraph", "article", {"og:type": "article", "og:image": ["a", "b"]})]
    assert items("<meta name=description content=a><meta property=og:title>") == []


def test_type_and_id_stand_for_the_keywords():
    offer, size = {"type": "Offer", "id": "#o"}, {"type": "small", "@type": "Size"}
    ((_, name, data),) = items(script(json.dumps({"type": "Product", "offers": [offer], "size": size})))
    assert (name, data["offers"], data["size"]) == ("Product", [offer | {"@type": "Offer", "@id": "#o"}], size)


@pytest.mark.parametrize(
    ("written", "whole"), [("#oar", f"{URL}#oar"), ("/1", "http://shop.test/1"), (" urn:isbn:1 ", "urn:isbn:1")]
)
def test_an_itemid_is_a_url(written, whole):
    assert items(f"<p itemscope itemid='{written}'>")[0][2] == {"@id": whole}


@pytest.mark.parametrize(
    ("tags", "data"),
    [
        ("=a :width=1", {"": "a", ":width": "1"}),
        ("=a =b :width=2 =c", {"": ["a", "b", "c"], ":width": [None, "2", None]}),
        (":width=1 =a :url=a", {"": "a", ":url": "a", ":width": "1"}),
        (":url=a :url=b :alt=B", {"": ["a", "b"], ":url": ["a", "b"], ":alt": [None, "B"]}),
    ],
)
def test_a_sub_property_stays_with_its_image(tags, data):
    html = "".join("<meta property=og:image{} content={}>".format(*tag.split("=")) for tag in tags.split())
    assert items(html)[0][2] == {f"og:image{name}": value for name, value in data.items()}
