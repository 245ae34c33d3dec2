"""One crawl of two sites answers for all the views."""

import pytest

import linklake
from support.listings import sitemap
from support.processes import cli
from support.web import Reply, page, plain, raw, redirect


@pytest.fixture(scope="module")
def lake(module_web, module_lake):
    hrefs = ["/gone", "/r1", "/loop", "/cut", "/secret", "/to-secret", "/copy", "/twin", "//far.co.uk/x", "/tour"]
    hrefs += ["/doc#there", "/doc#%C3%A9", "/doc#nope", "/to-doc#nope", "/doc#top", "/doc#%FF", "/gone#x", "//b.test/"]
    a = module_web.site(name="www.a.test")
    a.routes |= {
        "/": page(*hrefs, title="home"),
        "/r1": redirect("/r2"),
        "/r2": redirect("/gone"),
        "/loop": redirect("/loop2"),
        "/loop2": redirect("/loop"),
        "/cut": raw(b""),
        "/to-secret": redirect("/secret"),
        "/to-doc": redirect("/doc"),
        "/doc": Reply('<title>doc</title><p id="there"><a name="é">x</a>'),
        "/copy": Reply("<title>c</title><p>same"),
        "/twin": Reply("<title>c</title><div>same"),
        "/tour": page("/copy?again", title="tour"),
        "/copy?again": Reply("<title>c</title><p>same"),
        "/sitemap.xml": sitemap("/doc", "/alone", "/behind", "/r2"),
        "/alone": page("/behind", title="alone"),
        "/behind": plain("x"),
    }
    a.default = Reply("<title>missing</title>", 404)
    a.robots("User-agent: *\nDisallow: /secret")
    b = module_web.site(
        {"/": Reply('<a href="//www.a.test">A</a><a href="//www.a.test">A</a><a href="//a.test">Z</a>')}, name="b.test"
    )
    return module_lake.crawl(a, b, proxy=module_web.proxy, sitemaps=True, retries=0)


def short(lake, query):
    return sorted(tuple(str(cell).removeprefix("http://www.a.test") for cell in row) for row in lake.sql(query))


def test_broken_links(lake):
    assert short(lake, "select target_url, status, split_part(error, ':', 1) from broken_links") == [
        ("/cut", "None", "connection"),
        ("/gone", "404", "None"),
        ("/gone", "404", "None"),
        ("/loop", "302", "redirect loop"),
        ("/r1", "404", "None"),
        ("/r2", "404", "None"),
        ("http://a.test/", "404", "None"),  # of the same site
    ]


def test_broken_fragments(lake):
    found = short(lake, "select target_url, fragment from broken_fragments")
    assert found == [("/doc", "%FF"), ("/doc", "nope"), ("/to-doc", "nope")]


def test_redirect_chains(lake):
    assert short(lake, "from redirect_chains") == [
        ("/loop", "None", "2", "True"),
        ("/loop2", "None", "2", "True"),
        ("/r1", "/gone", "2", "False"),
        ("/r2", "/gone", "1", "False"),
        ("/to-doc", "/doc", "1", "False"),
        ("/to-secret", "/secret", "1", "False"),
    ]


def test_duplicates(lake):
    assert lake.sql("select kind, count(*), max(copies) from duplicates group by 1 order by 1") == [
        ("body", 2, 2),
        ("text", 3, 3),
        ("title", 3, 3),
    ]


def test_orphans(lake):
    assert short(lake, "from orphans") == [("/alone",), ("/behind",)]


def test_folded_graphs(lake):
    assert ("b.test", "www.a.test", 2, ["A"]) in lake.sql("from host_links")
    assert lake.sql("from domain_links where source_domain = 'b.test'") == [("b.test", "a.test", 3, ["A", "Z"])]


def test_domains(lake):
    columns = "domain, tld, hosts, pages, round(error_share, 2), linking_domains, linked_domains"
    assert lake.sql(f"select {columns} from domains where domain <> 'a.test' order by 1") == [
        ("b.test", "test", 1, 2, 0.5, 1, 1),
        ("far.co.uk", "co.uk", 1, 0, None, 1, 0),
    ]
    assert short(lake, "select first_seen_on from domains where pages = 0") == [("/",)]


def test_tables_lists_every_view_with_its_columns(lake):
    listed = cli("tables", "--lake", lake.path).stdout
    with linklake.connect(lake.path) as connection:
        found = connection.sql("select view_name from duckdb_views where not internal and view_name[1] <> '_'")
        views = [name for (name,) in found.fetchall()]
    assert len(views) > 20
    assert [view for view in views if f"\n{view}: " not in "\n" + listed] == []
    assert "url, final_url, hops, is_loop" in listed
