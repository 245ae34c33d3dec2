"""Turns a crawl's live parts into its published files."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from linklake.lake import parquet
from linklake.lake.catalog import ALL_COLUMNS, NUMBERED, Connection, scan
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.manifest import PART_TABLES, crawl_of
from linklake.lake.schema import BY_BODY, PAGE_COLUMNS

FILE_BYTES = 400_000_000  # of live parts
OWN_FILE_BYTES = 500_000
SHARED_BYTES = 25_000_000  # a larger table is split, so that all workers share its merging

Sources = dict[Path, list[int] | None]  # each with the numbers of the rows to keep (None: all)
Merge = tuple[Path, Sources]


def plan_merges(
    lake: Lake, connection: Connection, crawl_id: int, dropped: Collection[str], workers: int
) -> list[Merge]:
    """What to merge so that all but the pages and URLs are in tables/. A rerun starts afresh.

    `dropped` are the URLs of the pages that were fetched ahead, and fell outside a limit.
    """
    for table in PART_TABLES:
        lake.storage.delete(lake.table_files(table, crawl_id))
    connection.register("_dropped", pa.table({"url": pa.array(dropped, pa.string())}))
    pages = lake.live_parts("pages", crawl_id)
    merges: list[Merge] = []
    for table in PART_TABLES[:-1]:
        rows: Sources = dict.fromkeys(parts := lake.live_parts(table, crawl_id))
        if parts and table in BY_BODY:
            rows = _new_rows(lake, connection, parts, pages)
        elif parts and dropped and table in PAGE_COLUMNS:
            rows |= _kept_rows(connection, parts)
        if table == "bodies" and lake.storage.is_shared_disk:  # in a bucket, each file costs a reader a call
            rows = _copy_large_parts(lake, crawl_id, rows)
        share = sum(part.stat().st_size for part in rows) // workers + 1
        groups = list(groups_of(rows, min(FILE_BYTES, max(SHARED_BYTES, share))))
        if not (groups or lake.table_files(table)):
            groups = [[]]  # so that a glob matches
        for number, group in enumerate(groups):
            merges.append((lake.table_file(table, crawl_id, str(number)), {path: rows[path] for path in group}))
    return merges


def _copy_large_parts(lake: Lake, crawl_id: int, rows: Sources) -> Sources:
    """Those of bodies whose rows all stay are published as they are. Returns the others."""
    others: Sources = {}
    for number, (part, kept) in enumerate(rows.items()):
        if part.stat().st_size >= OWN_FILE_BYTES and len(kept or ()) == parquet.count_rows(part):
            parquet.copy(part, lake.table_file("bodies", crawl_id, f"w{number}"))
        else:
            others[part] = kept
    return others


def sweep(lake: Lake) -> None:
    """Drop the live parts and working files of published crawls."""
    published, manifest = lake.published(), lake.manifest
    if done := [path for path in manifest.sizes if crawl_of(path) in published]:
        manifest.update(remove=done)
    for folder in lake.work.glob("[0-9]*"):
        if int(folder.name) in published:
            shutil.rmtree(folder, ignore_errors=True)
    for folder in (*lake.live.glob("*"), lake.live, lake.work):
        with suppress(OSError):  # another crawl's files are in it, or those that a reader may need
            folder.rmdir()


def _new_rows(lake: Lake, connection: Connection, parts: list[Path], pages: list[Path]) -> Sources:
    """One for each body of a kept page that the table lacks."""
    kept = f"{scan(pages, options=ALL_COLUMNS)} anti join _dropped using (url)"
    stored = Contents(lake).published(parts[0].parent.name)
    known = f"anti join {scan(stored)} as stored using (content_hash)" if stored else ""
    found = connection.execute(f"""
        with firsts as (
            select min({{'part': parse_filename(filename), 'row': file_row_number}}) as location
            from {scan(parts, options=NUMBERED)} as parts {known}
            where content_hash in (select content_hash from {kept})
            group by content_hash
        )
        select location.part, list(location.row order by location.row) from firsts group by all order by all
    """)
    return {parts[0].with_name(name): rows for name, rows in found.fetchall()}


def _kept_rows(connection: Connection, parts: list[Path]) -> Sources:
    """For the parts that hold rows of dropped pages."""
    page = PAGE_COLUMNS[parts[0].parent.name]
    rows = f"(select *, {page} in (from _dropped) as is_dropped from {scan(parts, options=NUMBERED + ALL_COLUMNS)})"
    found = connection.execute(f"""
        select parse_filename(filename), list(file_row_number order by file_row_number) filter (not is_dropped)
        from {rows}
        where filename in (select filename from {rows} where is_dropped)
        group by all
    """)
    return {parts[0].with_name(name): rows or [] for name, rows in found.fetchall()}


def groups_of(parts: Iterable[Path], group_bytes: int) -> Iterator[list[Path]]:
    group, size = [], 0
    for part in parts:
        group.append(part)
        if (size := size + part.stat().st_size) >= group_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
