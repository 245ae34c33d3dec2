"""The rank stage on ten million edges, against bare DuckDB finding the distinct ones."""

import sys

import duckdb
from stopwatch import crawl, timed
from synthetic import Host, serving

PAGES, LINKS_EACH = 500_000, 20
RANK = "import sys; from linklake.tasks.rank import Lake, rank; rank.fn(Lake(sys.argv[1]))"
BARE = "import sys, duckdb; duckdb.execute(f\"select count(distinct (source_url, target_url)) from '{sys.argv[1]}'\")"


def measure(folder):
    with serving([Host(2)]) as (seeds, _):
        _, lake = crawl(folder, seeds, "--delay", 0)
    pages, links = (lake.path / f"tables/{table}/000001_0.parquet" for table in ("pages", "links"))
    duckdb.execute(f"""
        create macro address(n) as 'https://site' || n % 100 || '.example/articles/2026/page-' || n || '.html';
        create table page as from '{pages}' limit 1;
        create table link as from '{links}' limit 1;
        copy (
            select page.* replace (address(n) as url, if(n = 0, null, address(0)) as parent_url)
            from page, range({PAGES}) as numbers(n)
        ) to '{pages}';
        copy (
            select link.* replace (
                address(n // {LINKS_EACH}) as source_url, address(hash(n) % {PAGES}) as target_url, 'link ' || n as text
            )
            from link, range({PAGES * LINKS_EACH}) as numbers(n)
        ) to '{links}';
    """)
    cost, bare = timed(sys.executable, "-c", RANK, lake.path), timed(sys.executable, "-c", BARE, links)
    ((ranked, edges),) = lake.sql("select count(*), sum(outlinks) from page_ranks")
    yield f"{ranked:,} pages, {edges:,} edges: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
    yield f"  {cost.seconds / bare.seconds:.1f} times the time of bare DuckDB counting the distinct edges"
