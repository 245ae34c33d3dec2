"""Gives a crawl's files new rows. All are written aside first, so that a kill meanwhile leaves the old ones whole."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from linklake.lake import parquet
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake, new_name
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import LIVE_TABLES, TABLES

# Given the file that it replaces, if there is one, and the files of the pages whose new rows it is to take in.
NewRows = Callable[[Path | None, list[Path]], Iterable[pa.Table | pa.RecordBatch]]


def replace_rows(lake: Lake, crawl_id: int, changes: Mapping[str, NewRows], scratch: Path) -> None:
    """`changes` is by table."""
    if crawl_id in lake.published():
        _replace_published(lake, crawl_id, changes, scratch)
    else:
        _replace_live(lake, crawl_id, changes)


def _replace_published(lake: Lake, crawl_id: int, changes: Mapping[str, NewRows], scratch: Path) -> None:
    """Each file keeps its name, so that no reader of the folder sees a row twice."""
    pages, written = lake.table_files("pages", crawl_id), {}
    for table, new_rows in changes.items():
        files = [path for path in Contents(lake).published(table) if crawl_of(path) == crawl_id]
        for number, path in enumerate(files or [lake.table_file(table, crawl_id)]):
            written[path] = scratch / table / path.name
            rows = new_rows(path if files else None, [] if number else pages)
            parquet.write(written[path], TABLES[table], rows)
    with lake.changing(written):
        lake.storage.put_files(written)


def _replace_live(lake: Lake, crawl_id: int, changes: Mapping[str, NewRows]) -> None:
    old: list[Path] = []
    new: list[Path] = []
    for pages in lake.live_parts("pages", crawl_id):
        files, name = {path.parent.name: path for path in lake.manifest.part(pages.name)}, new_name()
        old += files.values()
        for table in files.keys() | changes.keys():
            new.append(path := lake.live_part(table, crawl_id, name))
            rows = changes[table](files.get(table), [pages]) if table in changes else parquet.read(files[table])
            parquet.write(path, LIVE_TABLES[table], rows, live=True)
    lake.manifest.update(add=new, remove=old)
