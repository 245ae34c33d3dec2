"""The frontier's DuckDB file. A paused crawl keeps it, since building it from the logs is slow for millions of URLs."""

import json
import os
import shutil
from contextlib import suppress

from linklake import __version__
from linklake.lake.catalog import Connection, open_database
from linklake.lake.layout import Lake

MEMORY = "200MB"
KEPT_TABLES = {"frontier": "urls", "ahead": "ahead"}  # each with its log


class FrontierDatabase:
    def __init__(self, lake: Lake, crawl_id: int) -> None:
        self.lake, self.crawl_id, self.folder = lake, crawl_id, lake.work_folder(crawl_id) / "frontier"
        self.file, self.stamp = self.folder / "frontier.duckdb", self.folder / "stamp.json"

    def open(self, threads: int) -> Connection:
        """It has the kept tables if neither the file nor the logs have changed since `keep`, and else no table."""
        is_current = False
        with suppress(OSError):
            is_current = self.stamp.read_bytes() == self._state()
            self.stamp.unlink()
        if not is_current:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True)
        connection = open_database(self.file, self.folder / "spill", memory_limit=MEMORY, threads=threads)
        connection.execute("set fsync_mode = 'none'; pragma disable_checkpoint_on_shutdown")
        connection.execute("set enable_external_file_cache = false; set preserve_insertion_order = false")
        return connection

    def keep(self, connection: Connection) -> None:
        """Close it for the next run. Every change to the kept tables must be in their logs."""
        for (table,) in connection.execute("select table_name from duckdb_tables() where not temporary").fetchall():
            if table not in KEPT_TABLES:
                connection.execute(f"drop table {table}")
        connection.execute("checkpoint")
        connection.close()
        with self.file.open("rb+") as file:
            os.fsync(file.fileno())
        self.stamp.write_bytes(self._state())

    def _state(self) -> bytes:
        logs = [[path.name for path in self.lake.live_parts(log, self.crawl_id)] for log in KEPT_TABLES.values()]
        files = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in self.folder.glob("*.duckdb*")]
        return json.dumps([__version__, logs, sorted(files)]).encode()
