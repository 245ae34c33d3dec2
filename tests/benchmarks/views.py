"""Each view, over two crawls of the real sites: 2.3 million links apiece."""

import statistics
import time

import duckdb
from manuals import serving
from stopwatch import crawl, timed

import linklake
from support.processes import BIN

VIEWS = (
    "broken_links", "broken_fragments", "redirect_chains", "duplicates", "orphans", "host_links", "domain_links",
    "domains", "changes",
)  # fmt: skip


def measure(folder):
    with serving(folder, copies=4) as seeds:
        first, lake = crawl(folder, seeds, "--delay", 0)
        again = timed(BIN / "linklake", "crawl", *seeds, "--lake", lake.path, "--max-depth", "none", "--delay", 0)
    yield f"a recrawl of unchanged sites: {again.seconds / first.seconds:.2f} times the first crawl's time"
    links = f"'{lake.path}/tables/links/000002_*.parquet'"
    bare = median_seconds(duckdb, f"select target_url, count(*) from {links} group by all")
    yield f"{lake.column('select count(*) from links')[0]:,} links; bare DuckDB counts them by target in {bare:.2f} s"
    with linklake.connect(lake.path) as connection:
        for view in VIEWS:
            seconds = median_seconds(connection, f"from {view}")
            yield f"  {view}: {seconds:.2f} s, {seconds / bare:.1f} times that"


def median_seconds(connection, query):
    times = []
    for _ in range(3):
        started = time.monotonic()
        connection.sql(query).to_arrow_table()
        times.append(time.monotonic() - started)
    return statistics.median(times)
