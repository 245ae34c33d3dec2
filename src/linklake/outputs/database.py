"""One DuckDB file with every table and view as a table, for tools that cannot see the lake."""

from pathlib import Path

from linklake.analysis.dictionary import relations
from linklake.lake.catalog import Catalog, literal


def write_duckdb(catalog: Catalog, path: Path) -> list[str]:
    path.unlink(missing_ok=True)
    catalog.connection.execute(f"attach {literal(path)} as copy")
    try:
        for table in list(relations(catalog)):
            catalog.execute(f"create table copy.{table.name} as from {table.name}")
    finally:
        catalog.connection.execute("detach copy")
    return []
