"""An older lake's rows as today's format has them: for each table, SQL for the columns whose values change."""

from pathlib import Path

import pyarrow as pa

from linklake.lake import parquet
from linklake.lake.catalog import Connection, literal, nulls, open_database
from linklake.lake.contents import Contents
from linklake.lake.memory import Database
from linklake.lake.migrations.spellings import define_macros, define_plain_macros
from linklake.lake.schema import CRAWLS, SNAPSHOTS, Table


def _own(*columns: str) -> dict[str, str]:
    return {column: f"_respelled(crawl_id, {column}, filename)" for column in columns}


def _named(*columns: str) -> dict[str, str]:
    return {column: f"_upper_escapes({column})" for column in columns}


def _listed(*columns: str) -> dict[str, str]:
    return {column: f"list_transform({column}, lambda item: _upper_escapes(item))" for column in columns}


# Version 0.1 did not note whether it sent these.
UNKNOWN_HEADERS = """coalesce(
    unknown_headers, if(contains(settings, '"private_headers"'), null, ['accept-language', 'authorization', 'cookie'])
)"""
VIA = "if(_respelled(crawl_id, url, filename) = _upper_escapes(url), via, 'duplicate')"
VERSIONS = """map(
    map_keys(alternate_languages), list_transform(map_values(alternate_languages), lambda item: _upper_escapes(item))
)"""
PATHS = _own("url", "parent_url") | {"via": VIA}
CHANGES = {
    "crawls": _listed("seeds") | {"unknown_headers": UNKNOWN_HEADERS},
    "pages": _own("url", "parent_url") | _named("redirect_url", "canonical_url"),
    "links": _own("source_url") | _named("target_url"),
    "urls": PATHS,
    "ahead": PATHS,
    "records": _own("url"),
    "feeds": _own("url"),
    "page_ranks": {"url": "_respelled(_last_crawl(), url, filename)"},
    "sites": _named("start_url", "canonical_url")
    | _listed("feeds", "linkbacks", "sitemaps")
    | {"alternate_languages": VERSIONS},
}
# These columns are in live files alone.
FLAGS = {"check_only": "coalesce(check_only, false) or via = 'asset'", "provisional": "coalesce(provisional, false)"}


class Upgrade:
    """Works on one connection, in which it defines its macros."""

    def __init__(self, connection: Connection, contents: Contents) -> None:
        self.db = Database(connection)
        self.has_old_crawls = define_macros(connection, contents)
        last = max([0, *contents.published_crawls, *contents.unfinished_crawls])
        connection.execute(f"create or replace temp macro _last_crawl() as {last}")

    def changes(self, table: Table) -> dict[str, str]:
        """A snapshot may have rows from an old crawl that is pruned."""
        if not (self.has_old_crawls or table in SNAPSHOTS):
            return {}
        return CHANGES.get(table.name, {}) | {name: sql for name, sql in FLAGS.items() if name in table.names}

    def query(self, table: Table, rows: str) -> str:
        """`rows` is SQL for the table's columns and `filename`."""
        replaced = _as_columns(self.changes(table))
        return f"select * replace ({replaced}) from ({rows})" if replaced else rows


def with_changes(db: Database, table: Table, changes: dict[str, str], rows: pa.Table, file: str) -> pa.Table:
    """Some rows of a file, in their order. Only the columns that change pass through DuckDB."""
    if not changes:
        return rows
    db.register("_old", rows.append_column("row_number", pa.array(range(len(rows)), pa.int64())))
    whole = f"select {nulls(table)} where false union all by name select *, {literal(file)} as filename from _old"
    new = db.table(f"select {_as_columns(changes)} from ({whole}) as old order by old.row_number")
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table(columns | dict(zip(new.column_names, new.columns, strict=True)))


def _as_columns(changes: dict[str, str]) -> str:
    return ", ".join(f"{sql} as {name}" for name, sql in changes.items())


def read_crawl(path: Path) -> pa.Table:
    """A crawl's own row."""
    with open_database() as connection:
        define_plain_macros(connection)
        return with_changes(Database(connection), CRAWLS, CHANGES["crawls"], next(parquet.read(path)), "")
