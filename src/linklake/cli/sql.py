import argparse
import contextlib
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb

from linklake.analysis.connection import open_catalog
from linklake.cli.output import printable
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, literal, problem_of
from linklake.lake.layout import Lake
from linklake.outputs.sheets import with_bytes_as_text

EXAMPLE = 'linklake sql "select url, status from pages where status >= 400" --format csv'
TABLE_ROWS = 1000
INTROSPECTION = re.compile(r"\b(show|information_schema|duckdb_\w+|sqlite_\w+|pg_catalog)\b", re.I)


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="DuckDB SQL.")
    text = f"Default: table, which shows {TABLE_ROWS} rows at most. json is one array of objects."
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table", help=text)


def run(arguments: argparse.Namespace) -> None:
    show(open_catalog(Lake(arguments.lake), crawl=arguments.crawl), arguments.query, arguments.format)


def show(catalog: Catalog, query: str, form: str) -> None:
    """The result goes to a file first, so that a query that is tried again prints nothing twice."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        with explained(query):
            catalog.read_within_limit(lambda: _write(catalog, query, form, result))
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        with result.open(encoding="utf-8", newline="") as file:
            if form == "table" or sys.stdout.isatty():
                sys.stdout.writelines(map(printable, file))
            else:
                shutil.copyfileobj(file, sys.stdout)


@contextlib.contextmanager
def explained(query: str) -> Iterator[None]:
    """Turn DuckDB's complaint about a user's query into one line."""
    try:
        yield
    except duckdb.Error as error:
        raise UsageError(f"{problem_of(error)} (in {query[:200]!r}). `linklake tables` lists the columns.") from None


def _write(catalog: Catalog, query: str, form: str, path: Path) -> None:
    if INTROSPECTION.search(query):
        catalog.provide_all()
    catalog.provide(query)
    rows = catalog.connection.sql(query)
    if rows is None:  # a statement such as COPY
        path.write_text("[]\n" if form == "json" else "")
    elif form == "table":
        with path.open("w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
            width = shutil.get_terminal_size().columns if sys.__stdout__ and sys.__stdout__.isatty() else 10_000
            rows.show(max_rows=TABLE_ROWS, max_width=width)
    else:
        options = "format json, array true" if form == "json" else "format csv, header true"
        (with_bytes_as_text(catalog, rows) if form == "json" else rows).create_view("_result")
        catalog.connection.execute(f"copy _result to {literal(path)} ({options})")
