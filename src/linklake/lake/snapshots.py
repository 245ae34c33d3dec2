"""Tables that span all crawls. Each is one file, which is replaced whole under the same name."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from linklake.lake import parquet
from linklake.lake.catalog import Catalog
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.schema import Table


def replace(lake: Lake, table: Table, pieces: Iterable[pa.Table | pa.RecordBatch]) -> None:
    path = max(lake.table_files(table.name), default=lake.table_file(table.name, 1))
    with lake.changing({*lake.inventory.files(table.name), path}):
        parquet.write(path, table, pieces)


def amend(
    catalog: Catalog, table: Table, key: Sequence[str], changes: pa.Table, merges: Mapping[str, str] = {}
) -> None:
    """Add rows, and overwrite those columns of known rows that `changes` has.

    `merges` gives SQL over `old` and `new` for the columns that are not simply overwritten.
    """
    if not len(changes) and Contents(catalog.lake).published(table.name):
        return

    def value(name: str) -> str:
        if name in key:
            return name
        changed = merges.get(name, f"new.{name}" if name in changes.column_names else f"old.{name}")
        return f"case when new.{key[0]} is null then old.{name} else {changed} end as {name}"

    catalog.connection.register("_changes", changes)
    catalog.provide(table.name)
    merged = catalog.connection.sql(f"""
        select {", ".join(value(column.name) for column in table.columns)}
        from {table.name} as old full join _changes as new using ({", ".join(key)})
    """)
    replace(catalog.lake, table, merged.arrow(10_000))


def rows_of(table: Table, names: Iterable[str], rows: Sequence[Mapping[str, object]]) -> pa.Table:
    """Some columns of a table, as changes for `amend`."""
    whole = parquet.arrow_schema(table)
    return pa.Table.from_pylist(rows, pa.schema(map(whole.field, names)))
