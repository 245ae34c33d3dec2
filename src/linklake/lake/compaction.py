"""Turns a crawl's many live parts into a few large files."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from linklake.lake.catalog import NUMBERED, Connection, scan
from linklake.lake.layout import Lake, crawl_of

FILE_BYTES = 400_000_000  # of live parts; the published file is about half that

# A file to write, and its sources, each with the numbers of the rows to keep (None: all).
Merge = tuple[Path, dict[Path, list[int] | None]]


def plan_merges(lake: Lake, connection: Connection, crawl_id: int) -> list[Merge]:
    """What to merge so that pages, links and new bodies are in tables/. A rerun starts afresh."""
    for table in ("pages", "links", "bodies"):
        for stale in lake.table_files(table, crawl_id):
            stale.unlink()
    counted = {path.name for path in lake.live_parts("pages", crawl_id)}
    merges: list[Merge] = []
    for table in ("bodies", "links", "pages"):
        parts = [path for path in lake.live_parts(table, crawl_id) if path.name in counted]
        sources = _new_bodies(lake, connection, parts) if table == "bodies" else dict.fromkeys(parts)
        groups = list(groups_of(sources, FILE_BYTES)) or (
            [] if lake.table_files(table) else [[]]
        )  # so that a glob matches
        for number, group in enumerate(groups):
            merges.append((lake.table_file(table, crawl_id, str(number)), {path: sources[path] for path in group}))
    return merges


def sweep(lake: Lake) -> None:
    """Delete the live parts and working files of published crawls."""
    published = lake.published()
    for folder in lake.live.glob("*"):
        for part in lake.live_parts(folder.name):
            if crawl_of(part) in published:
                part.unlink()
    for room in lake.work.glob("[0-9]*"):
        if int(room.name) in published:
            shutil.rmtree(room, ignore_errors=True)
    for folder in (*lake.live.glob("*"), lake.live, lake.work):
        with suppress(OSError):  # another crawl's files are in it
            folder.rmdir()


def _new_bodies(lake: Lake, connection: Connection, parts: list[Path]) -> dict[Path, list[int] | None]:
    if not parts:
        return {}
    stored = lake.published_files("bodies")
    known = f"anti join {scan(stored)} as stored using (content_hash)" if stored else ""
    found = connection.execute(f"""
        with firsts as (
            select min({{'part': parse_filename(filename), 'row': file_row_number}}) as location
            from {scan(parts, options=NUMBERED)} as parts {known}
            group by content_hash
        )
        select location.part, list(location.row order by location.row) from firsts group by all order by all
    """)
    return {parts[0].with_name(name): rows for name, rows in found.fetchall()}


def groups_of(parts: Iterable[Path], group_bytes: int) -> Iterator[list[Path]]:
    group, size = [], 0
    for part in parts:
        group.append(part)
        if (size := size + part.stat().st_size) >= group_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
