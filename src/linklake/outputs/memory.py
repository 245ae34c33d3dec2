"""Keeps the memory of a query or an export from growing with the lake."""

import os
from collections.abc import Callable
from typing import TypeVar

import duckdb

from linklake.lake.catalog import Catalog

T = TypeVar("T")
LEAST_MB, QUERY_MB, MOST_MB = 256, 512, 32_768
THREAD_MB = 128


def within_limit(catalog: Catalog, work: Callable[[], T], megabytes: int = LEAST_MB) -> T:
    """DuckDB spills to disk what it can. Work that runs out all the same starts again with twice as much."""
    while True:
        threads = min(megabytes // THREAD_MB, os.cpu_count() or 1)
        catalog.connection.execute(f"set memory_limit = '{megabytes}MB'; set threads = {threads}")
        try:
            return work()
        except duckdb.Error as error:  # a commit or a checkpoint reports it under another class
            if "memory_limit" not in str(error) or megabytes >= MOST_MB:
                raise
        megabytes *= 2


def read_within_limit(catalog: Catalog, read: Callable[[], T]) -> T:
    """For a command that reads the lake, also while a crawl writes to it."""
    return within_limit(catalog, lambda: catalog.retrying(read), QUERY_MB)
