"""Drops old crawls, and the bodies that only they used. If it is cut short, running it again finishes the job."""

import shutil
import time
from typing import NamedTuple

from linklake.lake import parquet, snapshots
from linklake.lake.catalog import NUMBERED, Catalog, open_database, scan, statement
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.manifest import crawl_of
from linklake.lake.publishing import sweep
from linklake.lake.schema import FULL_CRAWLS

BY_CRAWL = ("crawls", "pages", "links", "urls", "requests", "records")  # without the first, a crawl is in no view


class Pruned(NamedTuple):
    crawls: int
    bodies: int


def prune(lake: Lake, keep: int) -> Pruned:
    with writing(lake.check()), open_database() as connection:
        sweep(lake)
        catalog = Catalog(lake, connection)
        kept = {crawl_id for (crawl_id,) in catalog.execute(statement("lake/kept", keep=keep)).fetchall()}
        dropped = lake.published() - kept
        if dropped:
            for folder in lake.work.glob("[0-9]*"):  # an unfinished crawl's unparsed 304s point into the old files
                shutil.rmtree(folder)
        for table in BY_CRAWL:
            lake.storage.delete(path for path in lake.table_files(table) if crawl_of(path) not in kept)
        if lake.table_files("full_crawls"):
            left = catalog.query("from full_crawls where crawl_id in (select crawl_id from crawls)").to_arrow_table()
            snapshots.replace(lake, FULL_CRAWLS, [left])
        _drop_unused(catalog, "contents")
        return Pruned(len(dropped), _drop_unused(catalog, "bodies"))


def _drop_unused(catalog: Catalog, table: str) -> int:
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
        if rows:
            parquet.merge(lake.table_file(table, crawl_of(path), f"p{time.time_ns()}"), {path: rows})
        lake.storage.delete([path])
        dropped += total - len(rows or ())
    return dropped
