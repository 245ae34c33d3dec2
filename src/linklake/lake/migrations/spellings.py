"""The SQL macros that give the URLs of version 0.1 today's spelling.

That version took /caf%c3%a9 and /caf%C3%A9 for two URLs, so one crawl may have rows for both. All are kept, and no two
get the same URL: one has the upper case, and the others keep a lower one and are marked in `urls.via`.
"""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import duckdb

from linklake.lake import parquet
from linklake.lake.catalog import Connection, scan, statement, stored_rows
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.memory import Database
from linklake.lake.schema import INT, LIVE_TABLES, TABLES, TEXT, table

# Half-rewritten files would give other rows than the old ones did. So a writer stores these first, until it is done.
DUPLICATES = table(
    "_duplicates",
    "a spelling of a URL that one crawl knew in several",
    ("of_crawl", INT, "The crawl."),
    ("spelling", TEXT, "The URL as it was stored."),
    ("respelled", TEXT, "The URL that its rows are to have."),
)
# Version 0.2 wrote this into the settings of the crawls that it began.
OLD_CRAWLS = "select distinct crawl_id from ({}) where not contains(settings, '\"upper_case_escapes\"')"
MACRO = "create or replace temp macro _respelled(number, link, file) as {}"
# Two spellings that are exchanged twice are as they were, so a rewritten file is left alone.
OF_A_DUPLICATE = """
    select if(_is_rewritten(file, epoch_us(now())), spelling, respelled)
    from _duplicates where of_crawl = number and spelling = link
"""


def stored_duplicates(lake: Lake) -> list[Path]:
    return lake.table_files(DUPLICATES.name)


def define_plain_macros(connection: Connection) -> None:
    """`_upper_escapes` is for a URL that a row points to. `_respelled` is for the URL that a row belongs to."""
    connection.execute(statement("lake/migrations/upper_escapes"))
    connection.execute(MACRO.format("_upper_escapes(link)"))


def define_macros(connection: Connection, contents: Contents) -> bool:
    """Also makes the table `_duplicates`. Returns whether version 0.1 began any of the crawls."""
    db = Database(connection)
    define_plain_macros(connection)
    if not (crawls := db.rows(OLD_CRAWLS.format(_rows("crawls", "crawl_id, settings", contents)))):
        return False
    if not (files := stored_duplicates(contents.lake)):
        query = statement(
            "lake/migrations/duplicates",
            crawls=", ".join(str(crawl_id) for (crawl_id,) in crawls),
            urls=_rows("urls", "crawl_id, url, state", contents),
            pages=_rows("pages", "crawl_id, url, redirect_url", contents),
        )
        db.execute(f"create or replace temp table _duplicates as {query}")
        files = stored_duplicates(contents.lake)  # a writer may have begun meanwhile
    if files:
        db.execute(f"create or replace temp table _duplicates as from {scan(files)}")
    if db.rows("from _duplicates limit 1"):
        with suppress(duckdb.NotImplementedException):  # another catalog on this connection has made it
            connection.create_function("_is_rewritten", _is_rewritten, ["varchar", "bigint"], "boolean")
        connection.execute(MACRO.format(f"coalesce(({OF_A_DUPLICATE}), _upper_escapes(link))"))
    return True


def _rows(name: str, columns: str, contents: Contents) -> str:
    both = stored_rows(TABLES[name], contents.published(name)), stored_rows(LIVE_TABLES[name], contents.live(name))
    return " union all ".join(f"select {columns} from ({rows})" for rows in both)


@lru_cache(maxsize=1024)
def _is_rewritten(file: str, moment: int) -> bool:
    """`moment` is the query's: a connection may outlast the migration."""
    return parquet.is_of_this_format(file)
