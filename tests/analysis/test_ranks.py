import random
import shutil

import networkx as nx
import pytest

from linklake.analysis.connection import open_catalog
from linklake.lake.catalog import open_database
from linklake.lake.layout import Lake
from linklake.outputs.graphml import write_graphml
from linklake.tasks.rank import rank
from support.lakes import Crawled
from support.listings import sitemap
from support.web import Reply, page, plain, redirect
from support.written import write_lake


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
    site = web.site().tree(2)
    counts = " union all ".join(f"select count(*) from {unit}_ranks" for unit in ("page", "host", "domain"))
    assert lake.crawl(site).column(counts) == [2, 1, 1]
    assert lake.crawl(site, ranks=False).column(counts) == [0, 0, 0]


def test_a_limit_on_memory_also_limits_the_threads_that_share_it(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 128)
    with open_database(megabytes=120) as connection:
        assert connection.sql("select current_setting('threads')").fetchall() == [(4,)]


def test_host_and_domain_ranks_equal_networkxs_and_are_in_the_graphml(web, lake, tmp_path):
    links = {"a.test": ["b.test", "www.b.test", "c.test"], "b.test": ["c.test", "www.b.test"], "c.test": ["e.test"]}
    sites = [web.site({"/": page(*(f"//{to}/" for to in targets))}, name=name) for name, targets in links.items()]
    sites.append(web.site({"/": Reply('<a href="//a.test/" rel="nofollow">a</a>')}, name="d.test"))
    lake.crawl(*sites, proxy=web.proxy)
    hosts = nx.DiGraph(links | {"d.test": []})
    domains = nx.contracted_nodes(hosts, "b.test", "www.b.test", self_loops=False)
    for unit, graph in {"host": hosts, "domain": domains}.items():
        rows = {row.pop(unit): row for row in lake.rows(f"from {unit}_ranks")}
        expected = {
            "pagerank": nx.pagerank(graph, tol=1e-12),
            f"linking_{unit}s": dict(graph.in_degree),
            "harmonic": nx.harmonic_centrality(graph),
            "component": {name: 1 + (name == "d.test") for name in graph},
        }
        for column, values in expected.items():
            assert {name: row[column] for name, row in rows.items()} == pytest.approx(values)
        for _ in ("stored", "as in a lake that lacks the table"):
            write_graphml(open_catalog(Lake(lake.path)), unit, out := tmp_path / "out.graphml")
            nodes = nx.read_graphml(out).nodes
            assert {name: {column: nodes[name][column] for column in row} for name, row in rows.items()} == rows
            shutil.rmtree(lake.path / f"tables/{unit}_ranks", ignore_errors=True)
            (lake.path / "checksums.json").unlink(missing_ok=True)


def test_long_urls_are_ranked_in_pieces_and_within_the_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("linklake.analysis.ranks.ROWS_AT_ONCE", 7_000)
    urls = [f"http://a.test/{number:05}{'x' * 4_000}" for number in range(40_000)]
    page = {"host": "a.test", "domain": "a.test", "kind": "html", "status": 200}
    lake = write_lake(tmp_path, pages=[page | {"url": url} for url in reversed(urls)])
    assert rank.fn(lake) == len(urls)
    assert Crawled(tmp_path).column("select url from page_ranks") == urls
