"""Which query parameters a URL loses."""

import pytest

from linklake import UsageError
from linklake.crawling.rows.documents import read_document
from linklake.fetch.http.client import Reply
from linklake.frontier.request import CrawlRequest
from linklake.settings import Settings
from linklake.urls.normalize import normalize
from linklake.urls.parameters import TRACKING_NAMES, Parameters
from support.reading import targets


@pytest.mark.parametrize("name", TRACKING_NAMES)
def test_a_click_id_is_dropped_on_any_site_and_a_longer_name_stays(name):
    name = name.replace("*", "x")
    href = f"http://b.test/?{name}=1&my{name}=2&q={name}&{name.upper()}"
    assert normalize(href, "http://a.test/") == f"http://b.test/?my{name}=2&q={name}"


@pytest.mark.parametrize(
    ("settings", "query", "left"),
    [
        ({"drop_param": "sort"}, "?sort=a&resort=b&SORT&sort_by=c", "?resort=b&sort_by=c"),
        ({"drop_param": ["sort", "view"]}, "?view=1&sort=a", ""),
        ({"drop_param": "f[size]"}, "?f%5Bsize%5D=1&f[size]=2&fs=3", "?fs=3"),
        ({"drop_param": ["filter_*", "a.b"]}, "?filter_x=1&filter=2&a.b=3&axb=4", "?filter=2&axb=4"),
        ({"drop_param": "größe"}, "?größe=1", ""),
        ({"drop_param": "*", "keep_param": "page"}, "?a=1&page=2&b", "?page=2"),
        (
            {"keep_param": ["utm_source", "phpsessid"]},
            "?utm_source=a&utm_id=b&PHPSESSID=c",
            "?utm_source=a&PHPSESSID=c",
        ),
    ],
)
def test_what_the_user_drops_and_keeps(settings, query, left):
    html = f'<a href="/list{query}">x</a><iframe src="/i{query}"></iframe>'
    assert targets(html, **settings) == [f"/list{left}", f"/i{left}"]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({}, '<img src="/f?a=1&utm_id=2"><a href="/p?a=1">x</a>'),
        ({}, '<link rel=alternate type=application/rss+xml href="/f?a=1"><link rel=next href="/p?a=1">'),
        ({"link": "</f?a=1>; rel=preload, </p?a=1>; rel=canonical"}, "<p>"),
        ({"content-type": "text/xml"}, "<urlset><sitemap><loc>/f?a=1</loc></sitemap><url><loc>/p?a=1</loc></url>"),
    ],
)
def test_a_file_keeps_what_the_user_drops_from_pages(headers, body):
    request = CrawlRequest("http://a.test/", "a.test", 1, None, 0, "a", False)
    reply = Reply(status=200, headers={"content-type": "text/html"} | headers, body=body.encode())
    links = read_document(request, reply, Settings(drop_param=["*"], sitemaps=True)).links
    assert [link.target_url for link in links] == ["http://a.test/f?a=1", "http://a.test/p"]


def test_a_link_to_another_site_keeps_a_name_that_the_user_drops():
    html = '<a href="http://b.test/watch?v=1">x</a><a href="https://www.a.test/?v=1">x</a>'
    assert targets(html, drop_param="v") == ["http://b.test/watch?v=1", "https://www.a.test/"]


def test_a_seeds_redirect_keeps_the_seeds_parameters():
    seed, parameters = "http://a.test/?sort=a", Parameters(dropped=("sort", "view"))
    assert normalize("/en?sort=a&view=b", seed, parameters=parameters, kept_from=seed) == "http://a.test/en?sort=a"


@pytest.mark.parametrize("name", ["", " ", "sort=price", "a&b", "?sort", "sort,view"])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(UsageError, match=r"--drop-param .* not the name of one query parameter"):
        Settings.parse({"drop_param": [name]})
