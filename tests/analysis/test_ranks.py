import random

import networkx as nx
import pytest

from linklake.lake.catalog import open_database
from support.listings import sitemap
from support.web import Reply, page, plain, redirect


def test_ranks_equal_networkxs(web, lake):
    chance, site = random.Random(7), web.site(name="a.test")
    whole, content = nx.DiGraph(), nx.DiGraph()
    urls = [site / str(n or "") for n in range(40)]
    for graph in (whole, content):
        graph.add_nodes_from(urls)
    for number, url in enumerate(urls):
        cited, shy, aside = (chance.choices(range(39), k=k) for k in (number % 4, 1, 1))
        html = "".join(f'<a href="{chance.choice([urls[n], f"/to/{n}"])}">on {n}</a>' * 2 for n in cited)
        html += f'<a href="{urls[shy[0]]}" rel="nofollow">x</a><aside><a href="{urls[aside[0]]}">y</a></aside>'
        html += f'<div><a href="/1">Menu</a></div><a href="{url}">self</a><a href="/gone">g</a><a href="/file">f</a>'
        site[url.removeprefix(site.origin)], site[f"/to/{number}"] = Reply(html), redirect(url)
        content.add_edges_from((url, urls[n]) for n in cited if n != number)
        whole.add_edges_from((url, urls[n]) for n in [*cited, *aside, 1] if n != number)
    site.routes |= {"/file": plain("x"), "/sitemap.xml": sitemap(*urls)}
    rows = lake.crawl(site, sitemaps=True, proxy=web.proxy).by_url("page_ranks")

    for column, graph in {"pagerank": whole, "content_pagerank": content}.items():
        assert {url: row[column] for url, row in rows.items()} == pytest.approx(
            nx.pagerank(graph, tol=1e-12, max_iter=500)
        )
    clicks = nx.shortest_path_length(whole, site.url)
    assert {url: (row["inlinks"], row["outlinks"], row["click_depth"]) for url, row in rows.items()} == {
        url: (whole.in_degree(url), whole.out_degree(url), clicks.get(url)) for url in urls
    }
    assert len(clicks) < len(urls)


def test_without_ranks_no_old_ones_are_left(web, lake):
    site, counts = web.site().tree(2), "select count(*) from page_ranks union all select count(*) from domain_ranks"
    assert lake.crawl(site).column(counts) == [2, 1]
    assert lake.crawl(site, ranks=False).column(counts) == [0, 0]


def test_a_limit_on_memory_also_limits_the_threads_that_share_it(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 128)
    with open_database(memory_limit="120MB") as connection:
        assert connection.sql("select current_setting('threads')").fetchall() == [(4,)]


def test_domain_ranks(web, lake):
    links = {"a.test": ["b.test", "www.b.test", "c.test"], "b.test": ["c.test"], "d.test": []}
    sites = [web.site({"/": page(*(f"//{to}/" for to in targets))}, name=name) for name, targets in links.items()]
    graph = nx.DiGraph({"a.test": ["b.test", "c.test"], "b.test": ["c.test"], "d.test": []})
    lake.crawl(*sites, proxy=web.proxy)
    assert dict(lake.sql("select domain, pagerank from domain_ranks")) == pytest.approx(nx.pagerank(graph, tol=1e-12))
    assert dict(lake.sql("select domain, linking_domains from domain_ranks")) == dict(graph.in_degree)
