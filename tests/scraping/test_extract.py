"""`extract` over stored pages, beside the same flags on a crawl."""

import re
from types import SimpleNamespace

import duckdb
import pytest

import linklake
from linklake.lake.schema import CONTENTS
from linklake.scraping.page import Page
from linklake.scraping.scraper import Scraper
from linklake.settings import Settings
from support.forking import forked_workers
from support.lakes import Crawled
from support.listings import cached
from support.processes import background, cli, until
from support.web import HTML, Reply, page, plain
from support.written import write_lake

PROSE = "The kettle boils a litre of water in three minutes, and switches itself off when it is done. " * 4
SETTINGS = {"select": {"price": ".price::text", "image": "img", "typo": ".prize"}, "content": True}


def product(price, head=""):
    return Reply(f"""<html><head><title>Kettle</title>{head}
        <script type="application/ld+json">{{"@graph": [{{"@type": "Product"}}, {{"@type": "Offer"}}]}};</script></head>
        <nav><a href="/">Home</a></nav><main><h1>Kettle</h1><p>{PROSE}</p><p class="price">{price}</p><img src="/k.png">
        </main><footer>All rights reserved</footer>""")


def title(page):
    return {"title": page.soup.title and page.soup.title.string}


def shop(web):
    return web.site({
        "/": page("/kettle?ref=1", "/kettle", "/pot", "/list.csv", "/gone"),
        "/kettle": cached(product(20)),
        "/kettle?ref=1": product(20, '<meta name="robots" content="noai">'),
        "/pot": product(30),
        "/list.csv": Reply("a,b", 200, {"Content-Type": "text/csv", "TDM-Reservation": "1"}),
    })  # fmt: skip


def extract(lake, *crawl, **settings):
    with forked_workers():
        return linklake.extract(*crawl, lake=lake.path, workers=1, **settings)


def results(lake):
    tables = ("(select url, fields from pages)", "records", "contents", "structured_data", "documents")
    with lake.unchanging():
        return [lake.sql(f"from {table} order by all") for table in tables]


def test_extract_gives_what_the_flags_give_a_crawl_and_makes_no_request(web, lake, tmp_path):
    site, later = shop(web), Crawled(tmp_path / "later")
    lake.crawl(site, store="text/*", extractor=title, **SETTINGS)
    before = later.crawl(site, store="text/*").snapshot("* exclude (fields, selectors)")
    site.hits.clear()
    for _ in range(2):
        assert extract(later, extractor=title, **SETTINGS) == lake.summary.extracted
        assert results(later) == results(lake)
    assert (site.hits, later.snapshot("* exclude (fields, selectors)")) == ([], before)
    for table, rows in {"pages": 6, "records": 5, "contents": 4, "crawls": 1}.items():
        assert duckdb.sql(f"select count(*) from '{later.path}/tables/{table}/*.parquet'").fetchall() == [(rows,)]

    lines = str(lake.summary)
    assert "Selector price matched on 3 pages." in lines
    assert "selector image matched only empty text, on 3 pages" in lines
    assert "selector typo matched nothing" in lines
    documents = lake.by_url("documents")
    assert documents.keys() == {site.url, site / "kettle", site / "pot"}
    kettle = documents[site / "kettle"]
    assert ("# Kettle" in kettle["markdown"], "rights" in kettle["main_text"], kettle["opt_outs"]) == (
        True,
        False,
        ["noai"],
    )
    assert lake.column("select opt_outs from pages where url like '%.csv'") == [["tdm-reservation"]]
    assert lake.column("select type from structured_data where url like '%/pot' order by 1") == ["Offer", "Product"]
    cli("export", "--format", "parquet", "--table", "documents", "--out", tmp_path / "d.parquet", "--lake", lake.path)
    assert lake.sql(f"from '{tmp_path}/d.parquet' order by url") == lake.sql("from documents order by url")


def test_results_are_replaced_by_name_and_a_changed_price_shows(web, lake):
    def size(page):
        return {"size": len(page.body)}

    site = shop(web)
    lake.crawl(site, select={"price": ".prize", "heading": "h1"}, extractor=[title, size], content=True)
    site["/pot"] = product(35)
    lake.crawl(site, select={"price": ".price", "heading": "title"}, content=True)

    def size(page):
        return None

    extract(lake, 1, select={"price": ".price"}, extractor=size)
    assert lake.column("select fields from all_pages where crawl_id = 1 and url like '%/pot'") == [
        {"price": ["30"], "heading": ["Kettle"]}
    ]
    assert lake.sql("select distinct crawl_id, split_part(extractor, ':', 2) from all_records") == [(1, "title")]
    ((url, before, after),) = lake.sql("select url, before, after from changes")
    assert (url, before.split("; ")[0], after.split("; ")[0]) == (site / "pot", "price: 30", "price: 35")
    assert lake.column(f"select count(*) from '{lake.path}/tables/contents/*.parquet'") == [5]
    cli("prune", "--keep", 1, "--lake", lake.path)
    assert lake.sql("select (select count(*) from contents), (select count(*) from all_records)") == [(4, 0)]


def test_a_paused_crawl_is_read_and_then_resumed(web, lake):
    site = web.site().tree(12, latency=0.1)
    paused = lake.crawl(site, max_time=0.3, extractor=title).summary
    assert (paused.state, 0 < paused.pages < 12) == ("paused", True)
    extracted = extract(lake, select={"text": "p"}, extractor=title, content=True)
    assert extracted.selectors["text"].pages == paused.pages
    lake.crawl(site, select={"text": "p"}, extractor=title, content=True)
    counts = "select count(fields), (select count(*) from records), (select count(*) from contents) from pages"
    assert (lake.sql(counts), len(site.pages_requested)) == ([(12, 12, 12)], 12 + 1)  # with tdmrep.json


def test_a_kill_leaves_the_old_results_whole(web, lake, tmp_path):
    (file := tmp_path / "x.py").write_text("def f(page): return {'run': 1}")
    before = results(lake.crawl(web.site().tree(30), select={"x": "p"}, extractor=f"{file}:f"))
    file.write_text(f"""import time
def f(page):
    if page.url.endswith("/29"):
        open({str(tmp_path / "reached")!r}, "w")
        time.sleep(600)
    return {{"run": 2}}""")
    flags = ["--select", "x=title", "--extractor", f"{file}:f", "--extractor-timeout", "10m", "--lake", lake.path]
    with background("extract", *flags):
        until((tmp_path / "reached").exists)
    assert results(lake) == before
    assert "matched on 30 pages" in cli("extract", "--select", "x=title", "--lake", lake.path).stdout


def test_a_missing_lake_or_crawl_is_named(web, lake):
    with pytest.raises(linklake.UsageError, match="is no lake"):
        extract(lake, content=True)
    assert not lake.path.exists()
    lake.crawl(web.site({"/": page()}))
    with pytest.raises(linklake.UsageError, match="has no crawl 2"):
        extract(lake, 2, content=True)


def test_what_falls_outside_a_budget_leaves_no_record(web, lake):
    slow, quick = web.site({"/": page("/a", "/b", latency=1)}), web.site().tree(60)
    slow.default = Reply("<title>slow</title>", headers=HTML)
    lake.crawl(slow, quick, max_pages=30, extractor=title, content=True)
    assert lake.column("select url from records order by 1") == lake.column("select url from pages order by 1")
    assert lake.column("select count(*) from contents anti join pages using (content_hash)") == [0]


def test_an_extractor_is_told_of_a_cut_body(web, lake):
    def cut(page):
        return {"cut": page.truncated}

    site = web.site({"/": page("/long.csv", "/short.csv", "/long"), "/long": page(text="a " * 1000)})
    site.routes |= {
        "/long.csv": plain("a\n" * 1000, media_type="text/csv"),
        "/short.csv": plain("a", media_type="text/csv"),
    }
    query = "select url from records where data->>'cut' = 'true' order by url"
    assert lake.crawl(site, store="text/csv", max_size=1000, extractor=cut).column(query) == [
        site / "long",
        site / "long.csv",
    ]
    extract(lake, extractor=cut)
    assert lake.column(query) == [site / "long", site / "long.csv"]


def test_the_links_of_a_document_resolve_against_the_url_that_it_is_shown_under(web, lake):
    guide = Reply(f'<main><p>{PROSE}<a href="install">Install</a> it first.</p></main>')
    site = web.site({"/": page("/v10/guide", "/v2/guide"), "/v10/guide": guide, "/v2/guide": guide})
    assert "tdmrep.json" in str(extract(lake.crawl(site, max_depth=1), content=True))
    assert f"({site / 'v2/install'})" in lake.by_url("documents")[site / "v2/guide"]["markdown"]


def test_equal_bodies_each_have_their_own_links(web, lake):
    guide = Reply(f'<main><p>{PROSE}<a href="install">Install</a> or <a href="/help">ask</a>.</p></main>')
    site = web.site({"/": page("/v1/guide", "/v2/guide"), "/v1/guide": guide, "/v2/guide": guide})

    def links(rows):
        found = lake.sql(f"select url, markdown from {rows} where url like '%guide'")
        return {url.removeprefix(site.url): re.findall(r"]\((.*?)\)", text) for url, text in found}

    own = {f"{version}/guide": [site / f"{version}/install", site / "help"] for version in ("v1", "v2", "v3")}
    joined = "pages join contents using (content_hash)"
    lake.crawl(site, max_depth=1, content=True)
    assert links("page_contents") == {path: own[path] for path in ("v1/guide", "v2/guide")}
    assert links(joined) == {path: ["./install", site / "help"] for path in ("v1/guide", "v2/guide")}
    site.routes |= {"/": page("/v3/guide"), "/v3/guide": guide}
    lake.crawl(site, max_depth=1, content=True)
    assert links("page_contents") == links("documents") == links(joined) == {"v3/guide": own["v3/guide"]}


@pytest.mark.parametrize("base", ["", "../up/", "/root/", "//cdn.test/a/", "https://fixed.test/a/", "?base"])
def test_a_body_gives_each_url_what_reading_it_there_would(tmp_path, base):
    hrefs = ["x", "./", "../y#z", "../../../../top", "/r?a=(1)", "//b.test/p", "?q", "#f", "", "a:b/../c", "./a:b", "é"]
    hrefs += ["http://a.test/v1/fixed", "mailto:a@b.test", ".//twice", "x/../../w"]
    links = "".join(f'<a itemprop="url" href="{href}">link</a> and {PROSE}' for href in hrefs)
    html = f'<base href="{base}"><main itemscope><p>{PROSE}<code>a](x)</code> "x" {links}</p></main>'
    urls = ["http://a.test/v1/g", "https://c.test:8443/a/b/(c)/d?e=/f|g", "http://a.test/", "http://a.test/v1/g?p"]

    def read(url):
        scraper = Scraper(1, Settings(content=True), SimpleNamespace(parse=lambda _, call: call()))
        scraper.scrape(Page(url, 200, {"content-type": "text/html"}, html.encode()), "hash", False, None)
        return scraper.tables()[CONTENTS].to_pylist()[0]

    pages = [{"url": url, "status": 200, "content_hash": "hash"} for url in urls]
    write_lake(tmp_path, pages=pages, contents=[read(urls[0])])
    with (lake := Crawled(tmp_path)).unchanging():
        assert dict(lake.sql("select url, markdown from page_contents")) == {url: read(url)["markdown"] for url in urls}
        assert dict(lake.sql("select url, data from structured_data")) == {u: read(u)["items"][0]["data"] for u in urls}


def test_a_field_is_compared_only_if_its_selector_is_the_same(web, lake):
    site = web.site({"/": Reply("<title>t</title><b class=a data-n=1></b><b class=b data-n=2></b>")})
    lake.crawl(site, select={"n": ".a::attr(data-n)"})
    site["/"] = Reply("<title>t</title><b class=a data-n=1></b><b class=b data-n=3></b>")
    assert lake.crawl(site, select={"n": ".b::attr(data-n)"}).sql("from changes") == []
    extract(lake, 1, select={"n": ".b::attr(data-n)"})
    assert lake.sql("select before, after from changes") == [("n: 2", "n: 3")]
