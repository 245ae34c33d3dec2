"""The views `products` and `articles`."""

import json
from datetime import UTC, datetime

import pytest

import linklake
from linklake.parse.structured_data import read_structured_data
from linklake.parse.tree import Tree
from support.written import write_lake


def json_ld(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def oar(offers, **more):
    return json_ld({"@type": "Product", "name": "Oar", "offers": offers} | more)


def open_graph(**properties):
    return "".join(f"<meta property={name.replace('__', ':')} content='{value}'>" for name, value in properties.items())


OFFER = {"price": 20, "priceCurrency": "eur", "availability": "https://schema.org/InStock"}
OAR = ("Oar", 20, "EUR", "InStock")
GRAPH = open_graph(
    og__type="product",
    og__title="Oar",
    product__price__amount=20,
    product__price__currency="EUR",
    og__availability="in stock",
)
PRICES = {"1,299.50": 1299.5, "1.299,50 €": 1299.5, "$1,299": 1299, "19,9": 19.9, "1 299": 1299, "0.125": 0.125}
PRICES |= {"Rs. 50": 50, "0,125": 0.125, "1.299.000": 1299000, "10 - 20": None, "ask": None}
PRODUCTS = [
    (oar(OFFER), [OAR]),
    (oar([OFFER | {"price": "100"}, OFFER, {}]), [OAR]),
    (oar({"lowPrice": "20", "priceCurrency": "EUR", "availability": "InStock"}), [OAR]),
    (oar({"priceSpecification": [OFFER]}), [("Oar", 20, "EUR", None)]),
    *((oar(offers), [("Oar", None, None, None)]) for offers in (None, [], "text", [[3]])),
    (oar(OFFER, **{"@type": ["Thing", "http://schema.org/Product"]}), [OAR]),
    (json_ld({"type": "Product", "name": "Oar", "offers": OFFER}), [OAR]),
    (json_ld({"@type": "ItemList", "itemListElement": [{"item": {"@type": "Product", "name": n}} for n in "ab"]}),
     [("a", None, None, None), ("b", None, None, None)]),
    (json_ld({"@type": "ItemPage", "mainEntity": {"@type": "Product", "name": "Oar", "offers": OFFER}}), [OAR]),
    ("<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Oar</b><p itemprop=offers itemscope>"
     "<b itemprop=price>20</b><meta itemprop=priceCurrency content=EUR>"
     "<link itemprop=availability href=http://schema.org/InStock>", [OAR]),
    (oar({"@id": "#o"}) + json_ld({"@id": "#o"} | OFFER), [OAR]),
    (oar({"@type": "AggregateOffer", "offers": [OFFER]}), [OAR]),
    (oar({"priceSpecification": [{"price": 30, "priceType": "ListPrice"}, OFFER]}), [("Oar", 20, "EUR", None)]),
    (oar(OFFER, name="Oar &amp; pin &#8211; 2&#x22; &#55296;"), [('Oar & pin – 2" &#55296;', *OAR[1:])]),
    ("<p itemscope itemtype=https://schema.org/Product><a itemprop=name href=x>Oar</a><b itemprop=price>20",
     [("Oar", 20, None, None)]),
    (GRAPH, [OAR]),
    (GRAPH + oar(OFFER) * 2, [OAR]),
    (GRAPH + oar(None), [OAR]),
    (json_ld({"@type": "Book", "offers": OFFER}), []),
    *((oar({"price": written}), [("Oar", price, None, None)]) for written, price in PRICES.items()),
]  # fmt: skip
NOON = datetime(2021, 3, 4, 12, tzinfo=UTC)
STORY = {"@type": "NewsArticle", "headline": "Tides", "datePublished": "2021-03-04T13:00:00+01:00"}
ARTICLES = [
    (
        json_ld(STORY | {"author": [{"name": "Ana"}, "Bo"]}) + open_graph(og__type="article"),
        [("Tides", "Ana; Bo", NOON)],
    ),
    (json_ld([STORY | {"author": {"@id": "#a"}}, {"@id": "#a", "name": "Ana"}]), [("Tides", "Ana", NOON)]),
    (json_ld(STORY | {"@type": "BlogPosting", "datePublished": "soon"}), [("Tides", None, None)]),
    (open_graph(og__type="article", og__title="Tides", article__published_time=NOON), [("Tides", None, NOON)]),
    (json_ld({"@type": "Blog", "blogPost": [STORY]}), [("Tides", None, NOON)]),
    (json_ld(STORY | {"datePublished": "2021-03-04 07:00:00 -0500"}), [("Tides", None, NOON)]),
    (json_ld(STORY | {"datePublished": "Thu, 04 Mar 2021 12:00:00 GMT"}), [("Tides", None, NOON)]),
    (json_ld(STORY | {"datePublished": "March 4, 2021"}), [("Tides", None, NOON.replace(hour=0))]),
    (json_ld({"@type": "WebPage", "name": "Tides"}), []),
]


@pytest.mark.parametrize(
    ("query", "cases"),
    [
        ("name, price, currency, availability from products", PRODUCTS),
        ("headline, author, published_at from articles", ARTICLES),
    ],
    ids=["products", "articles"],
)
def test_each_way_to_state_it_gives_the_same_row(tmp_path, query, cases):
    pages = [{"url": f"http://a.test/{n:02}", "status": 200, "content_hash": str(n)} for n in range(len(cases))]
    contents = [
        page | {"items": [item._asdict() for item in read_structured_data(page["url"], Tree(html))]}
        for page, (html, _) in zip(pages, cases, strict=True)
    ]
    write_lake(tmp_path, pages=pages, contents=contents)
    expected = [(page["url"], *row) for page, (_, rows) in zip(pages, cases, strict=True) for row in rows]
    with linklake.connect(tmp_path) as connection:
        assert connection.sql(f"select url, {query} order by all").fetchall() == expected
