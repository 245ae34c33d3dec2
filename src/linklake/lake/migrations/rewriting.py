"""How the first writer of an older lake migrates it.

Each step replaces one file whole, and may be repeated. Until the last, lake.json says that the lake is being migrated:
readers go on upgrading its rows, the next writer takes up the work, and earlier versions refuse the lake.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from linklake.lake import memory, parquet
from linklake.lake.bucket.paths import address_of
from linklake.lake.catalog import open_database, statement, stored_rows
from linklake.lake.checksums import from_json, to_json
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake, new_name
from linklake.lake.manifest import PART_TABLES, crawl_of
from linklake.lake.migrations.marker import is_current, oldest_format, write_marker
from linklake.lake.migrations.rows import Upgrade, with_changes
from linklake.lake.migrations.spellings import DUPLICATES, stored_duplicates
from linklake.lake.schema import BY_BODY, LIVE_TABLES, PAGE_PARTS, SNAPSHOTS, TABLES, Table
from linklake.lake.storage import atomic
from linklake.urls.normalize import upper_escapes

ROWS_AT_ONCE = 20_000


def begin(lake: Lake) -> None:
    """Before anything is written that an earlier version would not keep true."""
    if not is_current(lake):
        shutil.rmtree(lake.work, ignore_errors=True)  # its files have no fixed format
        write_marker(lake, migrating_from=oldest_format(lake))


def finish(lake: Lake) -> None:
    """Once the files are checked. While some are damaged it is not over, since an old copy may be put back."""
    if is_current(lake):
        return
    _drop_replaced_snapshots(lake)
    with open_database(megabytes=memory.EXPORT_MB) as connection:
        lake.storage.attach(connection)
        upgrade = Upgrade(connection, Contents(lake))
        if upgrade.has_old_crawls and not stored_duplicates(lake):
            duplicates = connection.sql("from _duplicates").arrow(ROWS_AT_ONCE)
            parquet.write(lake.table_file(DUPLICATES.name, 0, new_name()), DUPLICATES, duplicates)
        _rewrite_published(lake, upgrade)
        for crawl_id in Contents(lake).unfinished_crawls:
            _rewrite_live(lake, upgrade, crawl_id)
    _rewrite_hosts(lake)
    lake.storage.delete(stored_duplicates(lake))
    with suppress(OSError):
        (lake.tables / DUPLICATES.name).rmdir()
    if not lake.inventory.left_out():
        write_marker(lake)
    lake.storage.flush()


def _drop_replaced_snapshots(lake: Lake) -> None:
    """Format 1 deleted a snapshot after it had written the next, and may have been killed in between."""
    for table in SNAPSHOTS:
        if older := lake.table_files(table.name)[:-1]:
            with lake.changing(older):
                lake.storage.delete(older)


def _rewrite_published(lake: Lake, upgrade: Upgrade) -> None:
    """Each file keeps its name, so that no reader of the folder sees a row twice."""
    contents = Contents(lake)
    for table in TABLES.values():
        for path in contents.published(table.name):
            if _has_changes(upgrade, table, path):
                with lake.changing([path]):
                    parquet.write(path, table, _upgraded(upgrade, table, path))


def _has_changes(upgrade: Upgrade, table: Table, path: Path) -> bool:
    if not (changes := upgrade.changes(table)) or parquet.is_of_this_format(path):
        return False
    differs = " or ".join(f"({sql}) is distinct from {name}" for name, sql in changes.items())
    return bool(upgrade.db.rows(f"select 1 from ({stored_rows(table, [path])}) where {differs} limit 1"))


def _upgraded(upgrade: Upgrade, table: Table, path: Path) -> Iterator[pa.Table]:
    for rows in parquet.read(path):
        yield with_changes(upgrade.db, table, upgrade.changes(table), rows, address_of(path))


def _rewrite_live(lake: Lake, upgrade: Upgrade, crawl_id: int) -> None:
    """They get all of today's columns, and new names, which take the old ones' place in one step."""
    old = [path for path in lake.manifest.sizes if crawl_of(path) == crawl_id]
    if all(parquet.is_of_this_format(path) for path in old if path.parent.name not in BY_BODY):
        return
    names = {name: lake.live_part("pages", crawl_id).name for name in sorted({path.name for path in old})}
    new = []
    for path in (path for path in old if path.parent.name in (*PART_TABLES, "crawls")):
        table = LIVE_TABLES[path.parent.name]
        new.append(path.with_name(names[path.name]))
        if table.name in BY_BODY:
            _link(path, new[-1])
        else:
            parquet.write(new[-1], table, _upgraded(upgrade, table, path), live=True)
    for name in ("urls", "ahead"):
        if lake.live_parts(name, crawl_id):
            new.append(_rewrite_log(lake, upgrade, LIVE_TABLES[name], crawl_id))
    lake.manifest.update(add=new, remove=old)


def _link(path: Path, new: Path) -> None:
    try:
        os.link(path, new)
    except OSError:  # the disk has no hard links
        with atomic(new, durable=True) as temporary:
            shutil.copyfile(path, temporary)


def _rewrite_log(lake: Lake, upgrade: Upgrade, log: Table, crawl_id: int) -> Path:
    rows, pages = (stored_rows(table, lake.live_parts(table.name, crawl_id)) for table in (log, PAGE_PARTS))
    query = upgrade.query(log, statement("lake/migrations/log", log=rows, pages=pages))
    connection, path = upgrade.db.connection, lake.live_part(log.name, crawl_id)
    memory.within_limit(
        connection, lambda: parquet.write(path, log, connection.sql(query).arrow(ROWS_AT_ONCE), live=True)
    )
    return path


def _rewrite_hosts(lake: Lake) -> None:
    """The sitemaps of a stored robots.txt become URLs of the next crawl."""
    for path in lake.storage.list(lake.hosts, ".json"):
        stored = from_json(lake.storage.get(path))
        before = to_json(stored)
        for robots in (robots for host in stored["hosts"].values() for robots in host["robots"].values()):
            robots["sitemaps"] = list(dict.fromkeys(map(upper_escapes, robots["sitemaps"])))
        if (after := to_json(stored)) != before:
            lake.storage.put(path, after)
