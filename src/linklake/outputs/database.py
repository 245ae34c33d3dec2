"""One DuckDB file with every table and view as a table, for tools that cannot see the lake."""

from functools import partial
from pathlib import Path

from linklake.analysis.dictionary import relations
from linklake.lake import memory
from linklake.lake.bodies import read_bodies
from linklake.lake.catalog import IS_DUCKDB_1, Catalog, literal
from linklake.lake.parquet import ROW_GROUP_BYTES
from linklake.lake.schema import BODIES


def write_duckdb(catalog: Catalog, path: Path) -> list[str]:
    memory.set_limit(catalog.connection, memory.EXPORT_MB)
    memory.within_limit(catalog.connection, partial(_write, catalog, path))
    return []


def _write(catalog: Catalog, path: Path) -> None:
    path.unlink(missing_ok=True)
    options = "storage_version 'v1.4.0'" + ("" if IS_DUCKDB_1 else ", recovery_mode no_wal_writes")
    catalog.connection.execute(f"attach {literal(path)} as copy ({options})")
    try:
        for table in list(relations(catalog)):
            catalog.execute(f"create table copy.{table.name} as from {table.name} where {table is not BODIES}")
        catalog.connection.execute("checkpoint copy")
        _copy_bodies(catalog)
    finally:
        catalog.connection.execute("detach copy")


def _copy_bodies(catalog: Catalog) -> None:
    """DuckDB compresses a row group in memory. A checkpoint ends one, and without vacuuming they stay apart."""
    connection, held = catalog.connection, 0
    connection.execute("set max_vacuum_tasks = 0; set threads = 1")  # so that only one row group is in memory
    for batch in read_bodies(catalog, "bodies"):
        connection.register("_batch", batch)
        connection.execute("insert into copy.bodies by name from _batch")
        if (held := held + batch.nbytes) >= ROW_GROUP_BYTES:
            connection.execute("checkpoint copy")
            held = 0
    connection.execute("checkpoint copy")
