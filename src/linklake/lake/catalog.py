"""DuckDB views over a lake's files. They live in memory, and hold up no writer."""

import glob
import itertools
import os
import re
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from linklake.errors import CrawlError, UsageError
from linklake.lake.bucket.paths import address_of
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.schema import LIVE_TABLES, SNAPSHOTS, TABLES, Table

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection
VIEWS = Path(__file__).with_name("views")
MOST_THREADS = 4
ALL_COLUMNS = ", union_by_name = true"  # a lake's older files may lack some
RELATION = re.compile(r"\b(?:from|join)\s+(\w+)|(\w+)\(|(?<=\()(_\w+)")  # as our own views name one
STORED = {f"_{name}": table for name, table in TABLES.items()} | {
    f"_live_{name}": table for name, table in LIVE_TABLES.items()
}
UNFINISHED = "_unfinished_"
MOST_TRIES = 20
STORAGE_ERRORS = {"FileNotFoundError": FileNotFoundError, "StoreError": CrawlError, "UsageError": UsageError}
RAISED_IN_STORAGE = re.compile(rf"bucket/files\.py.*\n[\w.]*?({'|'.join(STORAGE_ERRORS)}): ([^\n]*)", re.S)
NUMBERED = ", filename = true, file_row_number = true"


def statement(name: str, **blanks: object) -> str:
    """The SQL in a package's sql/ folder, such as "frontier/due", with its blanks filled in."""
    package, file = name.rsplit("/", 1)
    return (Path(__file__).parents[1] / package / "sql" / f"{file}.sql").read_text(encoding="utf-8").format(**blanks)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def problem_of(error: duckdb.Error) -> str:
    """DuckDB's complaint about a user's query, as one line."""
    return " ".join(str(error).partition("\nLINE")[0].split())


@contextmanager
def storage_errors() -> Iterator[None]:
    """DuckDB turns an error in reading from a bucket into the text of its traceback. This turns it back."""
    try:
        yield
    except duckdb.Error as error:
        if raised := RAISED_IN_STORAGE.search(str(error)):
            raise STORAGE_ERRORS[raised[1]](raised[2]) from None
        raise


def scan(paths: Iterable[Path], options: str = "") -> str:
    """SQL that reads files, whatever characters their folders' names hold."""
    globs = ", ".join(literal(glob.escape(address_of(path))) for path in paths)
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
    """Makes views as they are asked for, each after those that it reads.

    `_pages` is the published files of `pages`, `_live_pages` its live ones, and `_unfinished_pages` what is shown of
    those. These views name their files, and are made again when `provide` finds others. With `self_updating` they ask
    for the files in each query instead, so the bare connection stays current too.
    """

    def __init__(
        self, lake: Lake, connection: Connection, *more_views: Path, self_updating: bool = False, since: int = 0
    ) -> None:
        self.lake, self.connection, self.self_updating = lake, connection, self_updating
        self.since = since  # as in `Contents`
        self.files: dict[str, Path] = {}
        self.missing = {*STORED, *(table.name for table in SNAPSHOTS)}
        self._made: dict[str, str] = {}  # the definitions that depend on the lake's files
        self._pinned: Contents | None = None
        lake.storage.attach(connection)
        self._reading = None if lake.own_manifest else lake.storage.register_reader()
        if self_updating:
            lister = _file_lister(lake, self._reading, weakref.ref(self))
            connection.create_function("_lake_files", lister, ["varchar", "bigint"], "varchar[]")
        self._add(VIEWS, *more_views)
        # Under monitor, "the latest crawl" is another for each site.
        latest_kind = "select kind from crawls semi join _latest using (crawl_id)"
        self.monitored = bool(lake.table_files("full_crawls")) and self.retrying(
            lambda: self.execute(latest_kind).fetchall() != [("crawl",)]
        )
        if self.monitored:
            self._add(*(folder / "monitor" for folder in (VIEWS, *more_views)))

    def provide(self, sql: str) -> None:
        """Make the views that the SQL names, and bring those that are made up to date."""
        contents = self._pinned or Contents(self.lake, self.since)
        for name, definition in list(self._made.items()):
            if definition != self._definition(name, contents):
                self._make(name, contents)
        self._make_missing(sql, contents)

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
        """Hold each join's right side in memory. Over Parquet files, DuckDB often takes the larger one."""
        self.connection.execute("set disabled_optimizers = 'join_order,build_side_probe_side'")
        try:
            yield
        finally:
            self.connection.execute("reset disabled_optimizers")

    def retrying(self, read: Callable[[], T]) -> T:
        """Let all of `read`'s queries see the same files. If one is deleted under it, read again."""
        tries = itertools.count()
        while True:
            self._pinned = Contents(self.lake, self.since)
            try:
                with storage_errors():
                    return read()
            except (duckdb.IOException, FileNotFoundError) as error:
                if str(self.lake.path) not in str(error).replace("[[]", "[") or next(tries) > MOST_TRIES:
                    raise
            finally:
                self._pinned = None

    def _make_missing(self, words: str, contents: Contents) -> None:
        for name in sorted(self.missing.intersection(re.findall(r"\w+", words.lower()))):
            if name in self.missing:
                self.missing.remove(name)  # first, since a definition may name itself
                try:
                    self._make(name, contents)
                except duckdb.Error:  # a file may be gone, and `retrying` will ask again
                    self.missing.add(name)
                    raise

    def _make(self, name: str, contents: Contents) -> None:
        definition = self._definition(name, contents)
        self._make_missing(" ".join(map("".join, RELATION.findall(_code_of(definition)))), contents)
        is_macro = re.search("^create ", definition, re.M)
        self.connection.execute(definition if is_macro else f"create or replace temp view {name} as {definition}")
        if name in STORED or name.startswith(UNFINISHED):
            self._made[name] = definition

    def _add(self, *folders: Path) -> None:
        files = {path.stem: path for folder in folders for path in folder.glob("*.sql")}
        self.files |= files
        self.missing.update(files)

    def _definition(self, name: str, contents: Contents) -> str:
        if name in STORED:
            return self._stored(name, contents)
        if TABLES.get(name) in SNAPSHOTS:
            return f"select * exclude (filename) from _{name}"
        if name.startswith(UNFINISHED) and not (self.self_updating or contents.unfinished_crawls):
            return f"select {nulls(TABLES[name.removeprefix(UNFINISHED)])} where false"  # quicker to plan
        return self.files[name].read_text(encoding="utf-8")

    def _stored(self, name: str, contents: Contents) -> str:
        """The typed, empty first branch stands in for missing files and columns."""
        table = STORED[name]
        empty = f"select {nulls(table)}, '' as filename where false"
        if self.self_updating:  # now() is the same all through one query
            files = f"_lake_files('{name}', epoch_us(now()))"
        elif not (files := ", ".join(map(literal, _files_of(name, contents)))):
            return empty
        else:
            files = f"[{files}]"
        options = f"hive_partitioning = false, allow_empty = {self.self_updating}, filename = true{ALL_COLUMNS}"
        names = ", ".join(f'"{column}"' for column in table.names)
        return f"select {names}, filename from ({empty} union all by name from read_parquet({files}, {options}))"


def _files_of(view: str, contents: Contents) -> list[str]:
    """As globs, which is how DuckDB takes them."""
    listing = contents.live if view.startswith("_live_") else contents.published
    return [glob.escape(address_of(path)) for path in listing(STORED[view].name)]


def _file_lister(lake: Lake, reading: object, catalog: "weakref.ref[Catalog]") -> Callable[[str, int], list[str]]:
    """The connection keeps the function, and the function keeps the mark that the lake is being read."""
    contents_at = lru_cache(maxsize=4)(lambda moment, keep=reading: Contents(lake))

    def files(view: str, moment: int) -> list[str]:
        return _files_of(view, getattr(catalog(), "_pinned", None) or contents_at(moment))

    return files


def nulls(table: Table) -> str:
    return ", ".join(f'null::{column.type} as "{column.name}"' for column in table.columns)


def _code_of(sql: str) -> str:
    """Without comments and strings, whose words name no view."""
    return re.sub(r"--.*|'[^']*'", "", sql)
