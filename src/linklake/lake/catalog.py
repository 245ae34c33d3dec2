"""DuckDB views over a lake's files. They live in memory and hold globs, so they lock nothing and stay current."""

import glob
import itertools
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from linklake.lake.layout import Lake
from linklake.lake.schema import LIVE_TABLES, SNAPSHOTS, TABLES, Table

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection
VIEWS = Path(__file__).with_name("views")
MOST_THREADS = 4
ALL_COLUMNS = ", union_by_name = true"  # a lake's older files may lack some
RELATION = re.compile(r"\b(?:from|join)\s+(\w+)|(\w+)\(|(?<=\()(_\w+)")  # as our own views name one
NUMBERED = ", filename = true, file_row_number = true"


def statement(name: str, **blanks: object) -> str:
    """The SQL in a package's sql/ folder, such as "frontier/due", with its blanks filled in."""
    package, file = name.rsplit("/", 1)
    return (Path(__file__).parents[1] / package / "sql" / f"{file}.sql").read_text(encoding="utf-8").format(**blanks)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def scan(paths: Iterable[Path], pattern: str = "", options: str = "") -> str:
    """SQL that reads files, whatever characters their folders' names hold."""
    globs = ", ".join(literal(glob.escape(str(path)) + pattern) for path in paths)
    return f"read_parquet([{globs}], hive_partitioning = false{options})"


def open_database(path: Path | str = ":memory:", spill: Path | None = None, **config: Any) -> Connection:
    spill = spill or Path(tempfile.gettempdir(), f"linklake-{time.time_ns()}")  # made only if it is needed
    config |= {"autoinstall_known_extensions": False, "temp_directory": str(spill)}
    if "memory_limit" in config:  # each thread needs its share, so a machine with many cores would run out
        config.setdefault("threads", min(MOST_THREADS, os.cpu_count() or 1))
    connection = duckdb.connect(path, config=config)
    connection.execute("set global timezone = 'UTC'")
    with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar, and refuses this
        connection.execute("set enable_progress_bar = false")
    return connection


class Catalog:
    """Makes views as they are asked for, each after those that it reads."""

    def __init__(self, lake: Lake, connection: Connection, *more_views: Path) -> None:
        self.lake, self.connection = lake, connection
        self.stored = {f"_{name}": table for name, table in LIVE_TABLES.items()}
        self.files: dict[str, Path] = {}
        self.missing = {*self.stored, *(table.name for table in SNAPSHOTS), "_published", "_counted"}
        self._add(VIEWS, *more_views)
        # Under monitor, "the latest crawl" is another for each site.
        latest_kind = "select kind from crawls semi join _latest using (crawl_id)"
        self.monitored = bool(lake.table_files("full_crawls")) and self.retrying(
            lambda: self.execute(latest_kind).fetchall() != [("crawl",)]
        )
        if self.monitored:
            self._add(*(folder / "monitor" for folder in (VIEWS, *more_views)))

    def provide(self, sql: str) -> bool:
        """Make the views that the SQL names, and say whether there were any."""
        names = self.missing.intersection(re.findall(r"\w+", sql.lower()))
        for name in sorted(names):
            if name in self.missing:
                self.missing.remove(name)  # first, since a definition may name itself
                try:
                    self._make(name)
                except duckdb.Error:  # a file may have moved, and `retrying` will ask again
                    self.missing.add(name)
                    raise
        return bool(names)

    def provide_all(self) -> None:
        self.provide(" ".join(self.missing))

    def execute(self, sql: str, parameters: object = None) -> Connection:
        self.provide(_code_of(sql))
        return self.connection.execute(sql, parameters)

    def query(self, sql: str) -> duckdb.DuckDBPyRelation:
        self.provide(_code_of(sql))
        return self.connection.sql(sql)

    def rows(self, sql: str, parameters: object = None) -> list[dict[str, Any]]:
        result = self.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    @contextmanager
    def joining_as_written(self) -> Iterator[None]:
        """Hold each join's right side in memory. Left to guess from a glob, DuckDB often takes the larger one."""
        self.connection.execute("set disabled_optimizers = 'join_order,build_side_probe_side'")
        try:
            yield
        finally:
            self.connection.execute("reset disabled_optimizers")

    def retrying(self, read: Callable[[], T]) -> T:
        """Read again if a crawl was published meanwhile, since files may have moved under the reader."""
        tries = itertools.count()
        while True:
            before = self._stamp()
            try:
                result = read()
            except duckdb.Error as error:
                vanished = isinstance(error, duckdb.IOException) and str(self.lake.path) in str(error)
                if not (vanished or before != self._stamp()) or next(tries) > 100:
                    raise
            else:
                if before == self._stamp():
                    return result

    def _make(self, name: str) -> None:
        definition = self._definition(name)
        self.provide(" ".join(map("".join, RELATION.findall(_code_of(definition)))))
        is_macro = re.search("^create ", definition, re.M)
        self.connection.execute(definition if is_macro else f"create temp view {name} as {definition}")

    def _add(self, *folders: Path) -> None:
        files = {path.stem: path for folder in folders for path in folder.glob("*.sql")}
        self.files |= files
        self.missing.update(files)

    def _stamp(self) -> list[Path]:
        return sorted(self.lake.tables.glob("*/*.parquet"))

    def _definition(self, name: str) -> str:
        if name in self.stored:
            return self._stored(self.stored[name])
        if TABLES.get(name) in SNAPSHOTS:
            newest = f"select max(parse_filename(file)) from {self._glob(f'tables/{name}')}"
            return f"select * exclude (filename, live) from _{name} where parse_filename(filename) = ({newest})"
        if name == "_published":
            return f"select parse_filename(file)[:6]::integer as crawl_id from {self._glob('tables/crawls')}"
        if name == "_counted":
            return f"select parse_filename(file) as part from {self._glob('live/pages')}"
        return self.files[name].read_text(encoding="utf-8")

    def _glob(self, folder: str) -> str:
        return f"glob({literal(glob.escape(str(self.lake.path / folder)) + '/[0-9]*.parquet')})"

    def _stored(self, table: Table) -> str:
        """All of a table's files. The typed, empty first branch stands in for missing files and columns."""
        folders = [self.lake.tables / table.name, self.lake.live / table.name]
        files = scan(folders, "/[0-9]*.parquet", ", allow_empty = true, union_by_name = true, filename = true")
        nulls = ", ".join(f'null::{column.type} as "{column.name}"' for column in table.columns)
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        return (
            f"select {names}, filename, starts_with(filename, {literal(self.lake.live)}) as live "
            f"from (select {nulls}, '' as filename where false union all by name from {files})"
        )


def _code_of(sql: str) -> str:
    """Without comments and strings, whose words name no view."""
    return re.sub(r"--.*|'[^']*'", "", sql)
