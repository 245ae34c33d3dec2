"""The frontier's DuckDB file. Building it from the logs is slow for millions of URLs, so the next run starts from it.

The file changes only at a checkpoint, when it equals the logs. Its table `kept` says how far each log had got by then.
"""

import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from linklake.lake.catalog import IS_DUCKDB_1, Connection, open_database, scan
from linklake.lake.layout import Lake
from linklake.lake.memory import Database

MEGABYTES = 200
KEPT_TABLES = {"urls": "frontier", "ahead": "ahead"}  # by log


class FrontierDatabase:
    def __init__(self, lake: Lake, crawl_id: int) -> None:
        self.lake, self.crawl_id, self.folder = lake, crawl_id, lake.work_folder(crawl_id) / "frontier"
        self.file = self.folder / "frontier.duckdb"

    def open(self, threads: int) -> Connection:
        """With the tables of the last checkpoint, unless the file is damaged or the logs have lost something."""
        Path(f"{self.file}.wal").unlink(missing_ok=True)  # changes that the logs may lack
        if self.file.exists():
            with suppress(duckdb.Error, UnicodeDecodeError):
                if self._is_usable(connection := self._connect(threads)):
                    return connection
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        connection = self._connect(threads)
        connection.execute("create table kept (log varchar primary key, revision int, rows bigint)")
        return connection

    def checkpoint(self, db: Database) -> None:
        db.execute("checkpoint" if IS_DUCKDB_1 else "reset fsync_mode; checkpoint; set fsync_mode = 'none'")

    def _connect(self, threads: int) -> Connection:
        connection = open_database(self.file, self.folder / "spill", MEGABYTES, threads=threads)
        connection.execute("pragma disable_checkpoint_on_shutdown")
        connection.execute("set checkpoint_threshold = '1000 TB'")
        connection.execute("set enable_external_file_cache = false; set preserve_insertion_order = false")
        return connection

    def _is_usable(self, connection: Connection) -> bool:
        """If so, it is left with only the kept tables. If not, it is closed."""
        db = Database(connection)
        with suppress(duckdb.Error):
            kept = db.rows("from kept")
            if kept and all(rows == self._logged_before(db, log, revision) for log, revision, rows in kept):
                for table in KEPT_TABLES.values():
                    db.rows(f"select max(hash(*columns(*))) from {table}")  # DuckDB checks a block as it reads it
                for (table,) in db.rows("select table_name from duckdb_tables() where not temporary"):
                    if table not in ("kept", *KEPT_TABLES.values()):
                        db.execute(f"drop table {table}")
                return True
        connection.close()
        return False

    def _logged_before(self, db: Database, log: str, revision: int) -> int:
        parts = self.lake.live_parts(log, self.crawl_id)
        return int(db.rows(f"select count(*) from {scan(parts)} where revision < {revision}")[0][0]) if parts else 0
