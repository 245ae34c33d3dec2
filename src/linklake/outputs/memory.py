"""Keeps the memory of a whole lake's export from growing with the lake."""

from collections.abc import Callable

import duckdb

from linklake.lake.catalog import Catalog

LIMITS_MB = [256 * 2**doubling for doubling in range(8)]


def within_limit(catalog: Catalog, export: Callable[[], object]) -> None:
    """DuckDB spills to disk what it can. An export that runs out all the same starts again with more."""
    catalog.connection.execute("set threads = 2")  # each needs its share
    for limit in LIMITS_MB:
        catalog.connection.execute(f"set memory_limit = '{limit}MB'")
        try:
            export()
            return
        except duckdb.Error as error:  # a commit or a checkpoint reports it under another class
            if "memory_limit" not in str(error) or limit == LIMITS_MB[-1]:
                raise
