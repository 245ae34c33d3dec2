"""DuckDB views over a lake's files. They live in memory, and hold up no writer."""

import glob
import itertools
import re
import tempfile
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from linklake.errors import CrawlError, UsageError
from linklake.lake import memory
from linklake.lake.bucket.paths import address_of
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.migrations.marker import is_current
from linklake.lake.schema import LIVE_TABLES, SNAPSHOTS, TABLES, Table

if TYPE_CHECKING:
    from linklake.lake.migrations.rows import Upgrade

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection
Derive = Callable[[Table], list[Path]]  # the files, if any, that stand in for a table's own
NO_ROWS = Path(__file__).with_name("no_rows.parquet")  # DuckDB 1 cannot read an empty list of files
IS_DUCKDB_1 = duckdb.__version__.startswith("1.")
VIEWS = Path(__file__).with_name("views")
MOST_THREADS = 4
ALL_COLUMNS = ", union_by_name = true"  # a file may lack some, which read as null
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
    return f"read_parquet({_globs(paths)}, hive_partitioning = false{options})"


def open_database(
    path: Path | str = ":memory:", spill: Path | None = None, megabytes: int | None = None, **config: Any
) -> Connection:
    """A database that need not last. `megabytes` is the memory limit to start with."""
    if re.search(r"[?\\]", str(path)):  # DuckDB cannot write a database there. One in memory spills to the disk.
        path = ":memory:"
    spill = spill or Path(tempfile.gettempdir(), f"linklake-{time.time_ns()}")  # made only if it is needed
    config |= {"autoinstall_known_extensions": False, "temp_directory": str(spill)}
    connection = duckdb.connect(path, config=config)
    if megabytes:
        memory.set_limit(connection, megabytes, config.get("threads", MOST_THREADS))
    connection.execute("set global timezone = 'UTC'")
    if IS_DUCKDB_1:  # its cache takes a file for the one that had the same path earlier in that second
        connection.execute("set global enable_external_file_cache = false")
    else:
        connection.execute("set fsync_mode = 'none'")
    _disable_optimizers(connection)
    with suppress(duckdb.InvalidInputException):  # a notebook without ipywidgets has no bar, and refuses this
        connection.execute("set enable_progress_bar = false")
    return connection


def _disable_optimizers(connection: Connection, *names: str) -> None:
    """Always one of DuckDB 2, which takes seconds to plan the larger views."""
    slow = [] if IS_DUCKDB_1 else ["projection_pullup"]
    connection.execute(f"set disabled_optimizers = '{','.join([*slow, *names])}'")


class Catalog:
    """Makes views as they are asked for, each after those that it reads.

    `_pages` is the published files of `pages`, `_live_pages` its live ones, and `_unfinished_pages` what is shown of
    those. These views name their files, and are made again when `provide` finds others. With `self_updating` they ask
    for the files in each query instead, so the bare connection stays current too.
    """

    def __init__(
        self,
        lake: Lake,
        connection: Connection,
        *more_views: Path,
        self_updating: bool = False,
        since: int = 0,
        derive: Derive = lambda table: [],
    ) -> None:
        self.lake, self.connection, self.self_updating, self.derive = lake, connection, self_updating, derive
        self.db = memory.Database(connection)
        self.since = since  # as in `Contents`
        self.files: dict[str, Path] = {}
        self.missing = {*STORED, *(table.name for table in SNAPSHOTS)}
        self._made: dict[str, str] = {}  # the definitions that depend on the lake's files
        self._pinned: Contents | None = None
        self._shown: Contents | None = None  # kept, so that its files are
        self._is_current, self._lists_columns = is_current(lake), self_updating
        self._upgrade: Upgrade | None = None
        lake.storage.attach(connection)
        if self_updating:
            lister = _file_lister(lake, weakref.ref(self), derive)
            connection.create_function("_lake_files", lister, ["varchar", "bigint"], "varchar[]")
        self._add(VIEWS, VIEWS.parent / "migrations/views", *more_views)
        # Under monitor, "the latest crawl" is another for each site.
        latest_kind = "select kind from crawls semi join _latest using (crawl_id)"
        self.monitored = bool(lake.table_files("full_crawls") or lake.inventory.files("full_crawls")) and self.retrying(
            lambda: self.execute(latest_kind).fetchall() != [("crawl",)]
        )
        if self.monitored:
            self._add(*(folder / "monitor" for folder in (VIEWS, *more_views)))

    def provide(self, sql: str) -> None:
        """Make the views that the SQL names, and bring those that are made up to date."""
        self._shown = contents = self._pinned or Contents(self.lake, self.since)
        for name, definition in list(self._made.items()):
            if definition != self._definition(name, contents):
                self._make(name, contents)
        self._make_missing(sql, contents)

    def provide_all(self) -> None:
        """With their columns, for those who ask DuckDB's catalog."""
        self._lists_columns = True
        self.provide(" ".join(self.missing))

    def execute(self, sql: str, parameters: object = None) -> Connection:
        self.provide(_code_of(sql))
        return self.db.execute(sql, parameters)

    def query(self, sql: str, parameters: object = None) -> duckdb.DuckDBPyRelation:
        self.provide(_code_of(sql))
        return self.connection.sql(sql, params=parameters)

    def rows(self, sql: str, parameters: object = None) -> list[dict[str, Any]]:
        self.provide(_code_of(sql))
        rows = self.db.rows(sql, parameters)
        names = [column[0] for column in self.connection.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    @contextmanager
    def joining_as_written(self) -> Iterator[None]:
        """Hold each join's right side in memory. Over Parquet files, DuckDB often takes the larger one."""
        _disable_optimizers(self.connection, "join_order", "build_side_probe_side")
        try:
            yield
        finally:
            _disable_optimizers(self.connection)

    def retrying(self, read: Callable[[], T]) -> T:
        """Let all of `read`'s queries see the same files. If one is deleted, or memory runs out, read again."""
        tries = itertools.count()
        while True:
            self._pinned = Contents(self.lake, self.since)
            try:
                with storage_errors():
                    return memory.within_limit(self.connection, read)
            except (duckdb.IOException, FileNotFoundError) as error:
                names = (str(self.lake.path), _as_glob(self.lake.root))
                if not any(name in str(error) for name in names) or next(tries) > MOST_TRIES:
                    raise
            finally:
                self._pinned = None

    def read_within_limit(self, read: Callable[[], T]) -> T:
        """As `retrying`, for a command whose memory is not to grow with the lake."""
        memory.set_limit(self.connection, memory.QUERY_MB)
        return self.retrying(read)

    def _make_missing(self, words: str, contents: Contents) -> None:
        for name in sorted(self.missing.intersection(re.findall(r"\w+", words.lower()))):
            if name in self.missing:
                self.missing.remove(name)  # first, since a definition may name itself
                try:
                    self._make(name, contents)
                except (duckdb.Error, CrawlError):  # a file may be gone, and `retrying` will ask again
                    self.missing.add(name)
                    raise

    def _make(self, name: str, contents: Contents) -> None:
        definition = self._definition(name, contents)
        self._make_missing(" ".join(names_in(definition)), contents)
        self.connection.execute(creation(name, definition, is_deferred=self._defers(name)))
        if name in STORED or name.startswith(UNFINISHED):
            self._made[name] = definition

    def _defers(self, name: str) -> bool:
        """Binding a view binds all below it once more. But without that, DuckDB's catalog lists no columns for it."""
        return not self._lists_columns

    def _add(self, *folders: Path) -> None:
        files = {path.stem: path for folder in folders for path in folder.glob("*.sql")}
        self.files |= files
        self.missing.update(files)

    def _definition(self, name: str, contents: Contents) -> str:
        if name in STORED:
            return self._upgraded(STORED[name], self._stored(name, contents), contents)
        if TABLES.get(name) in SNAPSHOTS:
            return f"select * exclude (filename) from _{name}"
        if name.startswith(UNFINISHED) and not (self.self_updating or contents.unfinished_crawls):
            return f"select {nulls(TABLES[name.removeprefix(UNFINISHED)])} where false"  # quicker to plan
        return self.files[name].read_text(encoding="utf-8")

    def _upgraded(self, table: Table, rows: str, contents: Contents) -> str:
        if self._is_current:
            return rows
        from linklake.lake.migrations.rows import Upgrade  # which imports this module

        self._upgrade = self._upgrade or Upgrade(self.connection, contents)
        return self._upgrade.query(table, rows)

    def _stored(self, name: str, contents: Contents) -> str:
        if self.self_updating:  # now() is the same all through one query
            return rows_in(STORED[name], f"_lake_files('{name}', epoch_us(now()))")
        return stored_rows(STORED[name], self.derive(STORED[name]) or _files_of(name, contents))


def names_in(definition: str) -> list[str]:
    """The relations and functions that one of our own views reads."""
    return list(map("".join, RELATION.findall(_code_of(definition))))


def creation(name: str, definition: str, is_deferred: bool = False) -> str:
    """A macro's file is a whole statement, and a view's is its query."""
    if re.search("^create ", definition, re.M):
        return definition
    options = "with (defer_binding) " if is_deferred and not IS_DUCKDB_1 else ""
    return f"create or replace temp view {name} {options}as {definition}"


def stored_rows(table: Table, paths: list[Path]) -> str:
    """SQL for all the table's columns in these files, and `filename`."""
    return rows_in(table, _globs(paths) if paths else None)


def rows_in(table: Table, files: str | None) -> str:
    """The same for the files that some SQL names. The typed, empty branch stands in for missing files and columns."""
    empty = f"select {nulls(table)}, '' as filename where false"
    found = f"read_parquet({files}, hive_partitioning = false, filename = true{ALL_COLUMNS})"
    names = ", ".join(f'"{column}"' for column in table.names)
    return f"select {names}, filename from ({empty} union all by name from {found})" if files else empty


def _globs(paths: Iterable[Path]) -> str:
    return f"[{', '.join(map(literal, map(_as_glob, paths)))}]"


def _as_glob(path: Path) -> str:
    """Which is how DuckDB takes a file."""
    return glob.escape(address_of(path))


def _files_of(view: str, contents: Contents, may_copy: bool = False) -> list[Path]:
    """A crawl replaces a snapshot under its name. In a bucket, a query without a copy then fails and is repeated."""
    paths = (contents.live if view.startswith("_live_") else contents.published)(STORED[view].name)
    is_kept = STORED[view] in SNAPSHOTS and (may_copy or contents.lake.storage.is_shared_disk)
    return contents.keep(paths) if is_kept and not contents.lake.own_manifest else paths


def _file_lister(lake: Lake, catalog: "weakref.ref[Catalog]", derive: Derive) -> Callable[[str, int], list[str]]:
    """The connection keeps the function, and the function keeps the files of its latest query."""
    contents_at = lru_cache(maxsize=2)(lambda moment: Contents(lake))

    def files(view: str, moment: int) -> list[str]:
        pinned = getattr(catalog(), "_pinned", None)
        if not pinned and (derived := derive(STORED[view])):  # not while the views are made
            return list(map(_as_glob, derived))
        paths = _files_of(view, contents := pinned or contents_at(moment), may_copy=not pinned)
        if not pinned and view.startswith("_live_"):  # a crawl deletes these. Their names give their order, and stay.
            contents.keep(paths)
        return list(map(_as_glob, paths or [NO_ROWS]))

    return files


def nulls(table: Table) -> str:
    return ", ".join(f'null::{column.type} as "{column.name}"' for column in table.columns)


def _code_of(sql: str) -> str:
    """Without comments and strings, whose words name no view."""
    return re.sub(r"--.*|'[^']*'", "", sql)
