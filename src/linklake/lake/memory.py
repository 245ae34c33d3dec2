"""DuckDB's memory limit. It starts low, so that DuckDB spills to disk what it can, and doubles when it must.

Nothing else sets the limit, so no work fails for a limit that the machine does not have.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection
MEGABYTE = 1_000_000
EXPORT_MB, QUERY_MB, THREAD_MB = 256, 512, 128
UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB")


def set_limit(connection: Connection, megabytes: int, threads: int | None = None) -> None:
    """Each thread needs its share, so a machine with many cores would run out with them all."""
    threads = min(threads or max(1, megabytes // THREAD_MB), os.cpu_count() or 1)
    connection.execute(f"set threads = {threads}; set memory_limit = '{megabytes * MEGABYTE} bytes'")


def raise_limit(connection: Connection, size: int) -> bool:
    """To this many bytes, as far as the machine has them. Returns whether it rose."""
    if (size := min(size, _machines_limit())) > (before := _limit_of(connection)):
        connection.execute(f"set memory_limit = '{size} bytes'")
    return _limit_of(connection) > before


def within_limit(connection: Connection, work: Callable[[], T]) -> T:
    """Work that runs out of memory starts again with twice as much, so it must be safe to repeat."""
    while True:
        try:
            return work()
        except (duckdb.Error, OSError) as error:  # a commit, a checkpoint and an Arrow reader each have their class
            if "memory_limit" not in str(error) or not raise_limit(connection, 2 * _limit_of(connection)):
                raise


class Database:
    """A statement takes effect whole or not at all, so only the one that runs out of memory is repeated."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.register, self.unregister = connection, connection.register, connection.unregister

    def execute(self, sql: str, parameters: object = None) -> Connection:
        return self._run(sql, lambda statement: self.connection.execute(statement, parameters))

    def rows(self, sql: str, parameters: object = None) -> list[tuple[Any, ...]]:
        return self._run(sql, lambda statement: self.connection.execute(statement, parameters).fetchall())

    def table(self, sql: str) -> pa.Table:
        return self._run(sql, lambda statement: self.connection.sql(statement).to_arrow_table())

    def _run(self, sql: str, run: Callable[[duckdb.Statement], T]) -> T:
        statements = self.connection.extract_statements(sql)
        return [within_limit(self.connection, partial(run, statement)) for statement in statements][-1]


def _limit_of(connection: Connection) -> int:
    number, unit = connection.execute("select current_setting('memory_limit')").fetchall()[0][0].split()
    return int(float(number) * 1024 ** UNITS.index(unit))


@cache
def _machines_limit() -> int:
    """DuckDB's own, which is most of the machine's or the container's memory."""
    with duckdb.connect() as connection:
        return _limit_of(connection)
