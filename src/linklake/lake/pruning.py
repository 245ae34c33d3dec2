"""Drops old crawls, and the bodies that only they used. Each step is safe to repeat."""

import shutil
import time

from linklake.lake import parquet, snapshots
from linklake.lake.catalog import NUMBERED, Catalog, scan, statement
from linklake.lake.contents import BY_CRAWL, Contents
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import FULL_CRAWLS, PRUNED_HOSTS


def kept_crawls(catalog: Catalog, keep: int) -> set[int]:
    return {crawl_id for (crawl_id,) in catalog.execute(statement("lake/kept", keep=keep)).fetchall()}


def drop_crawls(catalog: Catalog, kept: set[int]) -> int:
    """All the others. Returns their number."""
    lake = catalog.lake
    if dropped := lake.published() - kept:
        hosts = catalog.query(statement("lake/pruned_hosts", crawls=", ".join(map(str, dropped))))
        snapshots.replace(lake, PRUNED_HOSTS, hosts.arrow(10_000))
        for folder in lake.work.glob("[0-9]*"):  # an unfinished crawl's unparsed 304s point into the old files
            shutil.rmtree(folder)
    old = [path for table in BY_CRAWL for path in lake.table_files(table) if crawl_of(path) not in kept]
    with lake.changing(old):
        lake.storage.delete(old)
    if lake.table_files("full_crawls"):
        left = catalog.query("from full_crawls where crawl_id in (select crawl_id from crawls)").to_arrow_table()
        snapshots.replace(lake, FULL_CRAWLS, [left])
    return len(dropped)


def drop_unused(catalog: Catalog, table: str) -> int:
    """The rows whose body no page has."""
    lake, dropped = catalog.lake, 0
    if not (files := Contents(lake).published(table)):
        return 0
    # A body is in two files if an earlier prune was cut short. One of them keeps it.
    found = catalog.execute(f"""
        with stored as (
            select content_hash, parse_filename(filename) as file, file_row_number as row
            from {scan(files, options=NUMBERED)}
        ),
        used as (
            select content_hash, max(file) as file, true as used
            from stored semi join all_pages using (content_hash) group by content_hash
        )
        select file, count(*), list(row order by row) filter (used)
        from stored left join used using (content_hash, file) group by file having count(used) < count(*)
    """)
    for name, total, rows in found.fetchall():
        path = files[0].with_name(name)
        with lake.changing([path, rest := lake.table_file(table, crawl_of(path), f"p{time.time_ns()}")]):
            if rows:
                parquet.merge(rest, {path: rows})
            lake.storage.delete([path])
        dropped += total - len(rows or ())
    return dropped
