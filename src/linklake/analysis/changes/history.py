"""Keeps `history_entries`, from which the views `page_history` and `link_history` read."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from linklake.analysis.connection import AnalysisCatalog
from linklake.lake import parquet, snapshots
from linklake.lake.bodies import read_bodies
from linklake.lake.catalog import Catalog, open_database, statement
from linklake.lake.layout import Lake, new_name
from linklake.lake.schema import COMPARED, HISTORY_ENTRIES, PRUNED_TEXTS

MEGABYTES, PAGES_AT_ONCE, LINKS_AT_ONCE = 250, 2_000, 50_000
UNRECORDED = """
    select crawl_id from _crawls
    anti join (from history_entries where entry = 'crawl') on (crawl_id, started_at) = (first_crawl, first_seen)
    order by finished_at, crawl_id
"""


def unrecorded_crawls(lake: Lake) -> list[int]:
    catalog = Catalog(lake, open_database())
    with catalog.connection:
        return [crawl_id for (crawl_id,) in catalog.retrying(lambda: catalog.execute(UNRECORDED).fetchall())]


def record_history(lake: Lake, folder: Path | None = None) -> list[Path]:
    """Take in each published crawl that the history lacks. A reader gives a folder, and gets a file there."""
    files: list[Path] = []
    if not (crawls := unrecorded_crawls(lake)):
        return files
    database = open_database(megabytes=MEGABYTES, preserve_insertion_order=False)
    catalog = AnalysisCatalog(
        lake, database, since=min(crawls), derive=lambda table: files * (table is HISTORY_ENTRIES)
    )

    def record(crawl_id: int) -> None:
        if folder is None:
            snapshots.replace(lake, HISTORY_ENTRIES, _entries_with(catalog, crawl_id))
        else:
            parquet.write(path := folder / new_name(), HISTORY_ENTRIES, _entries_with(catalog, crawl_id), live=True)
            for earlier in files:
                earlier.unlink()
            files[:] = [path]

    with database:
        for crawl_id in crawls:
            catalog.retrying(partial(record, crawl_id))
    return files


def drop_old_versions(catalog: Catalog, seconds: float, kept: Collection[int]) -> int:
    """Those that were last seen longer ago, but for the current versions of the kept crawls. Returns their number."""
    versions = "select count(*) from history_entries where entry = 'page'"
    ((before,),) = catalog.execute(versions).fetchall()
    left = statement("analysis/changes/recent_entries", seconds=seconds, kept=", ".join(map(str, [0, *kept])))
    snapshots.replace(catalog.lake, HISTORY_ENTRIES, catalog.query(left).arrow(PAGES_AT_ONCE))
    return int(before - catalog.execute(versions).fetchall()[0][0])


def keep_texts(catalog: Catalog, kept: Collection[int]) -> None:
    """Before the bodies are dropped that only other crawls than these have used."""
    catalog.execute(f"""
        create or replace temp table _needed as
        select content_hash from history_entries where text_hash is not null
        except
        select content_hash from all_pages where crawl_id in ({", ".join(map(str, [0, *kept]))})
    """)

    def texts() -> Iterator[pa.Table | pa.RecordBatch]:
        yield from catalog.query("from pruned_texts semi join _needed using (content_hash)").arrow(PAGES_AT_ONCE)
        catalog.execute("delete from _needed where content_hash in (select content_hash from pruned_texts)")
        yield from read_bodies(catalog, "_needed", PRUNED_TEXTS.names)

    snapshots.replace(catalog.lake, PRUNED_TEXTS, texts())


def _entries_with(catalog: Catalog, crawl_id: int) -> Iterator[pa.RecordBatch]:
    catalog.execute(statement("analysis/changes/sightings", crawl=crawl_id, compared=", ".join(COMPARED)))
    for name, rows in {"page_entries": PAGES_AT_ONCE, "link_entries": LINKS_AT_ONCE}.items():
        yield from catalog.query(statement(f"analysis/changes/{name}", crawl=crawl_id)).arrow(rows)
