"""A week of a polite crawl of four hosts, with no waiting: its files, and the time to query and to resume it.

Parts are written and compacted by the real code. The first hours come two seconds at a time, as in a crawl. From then
on they come in larger steps, which leaves out only the merges of the smallest files.
"""

import time

import duckdb
from stopwatch import timed
from synthetic import Host, serving

from linklake.lake import compaction
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from support.lakes import Crawled
from support.processes import BIN

PAGES_A_SECOND = 4
# Until each of these moments, parts of so many seconds.
STAGES = {"4 minutes": (240, 2), "an hour": (3600, 30), "a day": (86_400, 600), "a week": (604_800, 3600)}
COPIES = {
    "pages": "u as url, md5(u) as content_hash, 1 as depth",
    "bodies": "md5(u) as content_hash, encode(repeat(sha256(u), 30)) as body",
    "links": "u as source_url, u || 0 as target_url",
    "requests": "u as url",
    "urls": "u as url, 1 as depth, 'fetched' as state, n as turn, n as place, 'a' as via, n::integer as revision",
}


def measure(folder):
    compaction.LARGE_AFTER_SECONDS = 0
    with serving([Host(1000, latency=0.1)]) as (seeds, _):
        Crawled(folder / "lake").crawl(*seeds, delay=1, max_time=2)
        database, clock = duckdb.connect(), 0
        for table in COPIES:
            database.execute(f"create table {table} as from '{folder}/lake/live/{table}/*.parquet' limit 1")
        for name, (end, step) in STAGES.items():
            with writing(Lake(folder / "lake")) as lake:
                most = 0
                for start in range(clock, end, step):
                    add_part(lake, database, seeds[0], range(PAGES_A_SECOND * start, PAGES_A_SECOND * (start + step)))
                    most = max(most, sum(1 for _ in lake.live.rglob("*.parquet")))
            clock = end
            query = timed(BIN / "linklake", "sql", "select status, count(*) from pages group by 1", "--lake", lake.path)
            yield f"{name}, {PAGES_A_SECOND * end:,} pages: up to {most} files; a query takes {query.seconds:.1f} s"
        started = time.monotonic()
        Crawled(lake.path).crawl(*seeds, delay=1, max_time=0, ranks=False)
        yield f"resuming, pausing again and profiling take {time.monotonic() - started:.0f} s"


def add_part(lake, database, site, numbers):
    name = lake.live_part("pages", 1).name
    rows = f"(select n, '{site}articles/' || n as u from range({numbers.start + 100}, {numbers.stop + 100}) t(n))"
    for table, changes in COPIES.items():
        database.execute(
            f"copy (select {table}.* replace ({changes}) from {table}, {rows}) to '{lake.live / table / name}'"
        )
    lake.manifest.update(add=[lake.live / table / name for table in COPIES])
    for plan in list(compaction.plan_compactions(lake, 1)):
        compaction.write_compaction(lake, plan)
        compaction.commit_compaction(lake, plan)
