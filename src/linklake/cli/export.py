import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

from linklake.analysis.connection import open_catalog
from linklake.analysis.dictionary import relations
from linklake.cli.output import output_file, say
from linklake.cli.sql import explained
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake

EXAMPLE = "linklake export --format xlsx --table broken_links --out broken.xlsx"
SHEETS = ("csv", "xlsx", "jsonl", "parquet")
FORMATS = (*SHEETS, "graphml", "duckdb", "warc", "markdown", "sitemap")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", required=True, choices=FORMATS, metavar="FORMAT", help=f"One of {', '.join(FORMATS)}."
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="PATH",
        help="A folder for markdown. A WARC or sitemap is gzipped if this ends in .gz.",
    )
    parser.add_argument(
        "sql", nargs="?", metavar="QUERY", help="For csv, xlsx, jsonl and parquet: the rows, as DuckDB SQL."
    )
    parser.add_argument("--query", metavar="QUERY", help="The same as QUERY.")
    parser.add_argument("--table", metavar="NAME", help="Instead of a query: a table or view. Default: pages.")
    parser.add_argument("--graph", choices=("page", "host", "domain"), help="For graphml. Default: page.")
    parser.add_argument("--include-opted-out", action="store_true", help="For markdown: also pages with opt_outs.")


def run(arguments: argparse.Namespace) -> None:
    choices = sum(choice is not None for choice in (arguments.sql, arguments.query, arguments.table))
    if choices > (arguments.format in SHEETS) or (arguments.graph and arguments.format != "graphml"):
        raise UsageError(
            "csv, xlsx, jsonl and parquet take either --table or a query, graphml takes --graph, and others neither."
        )
    if arguments.include_opted_out and arguments.format != "markdown":
        raise UsageError("--include-opted-out is for --format markdown. Other formats leave out no page.")
    catalog = open_catalog(Lake(arguments.lake), crawl=arguments.crawl)
    query = arguments.sql or arguments.query or _whole(catalog, arguments.table or "pages")
    output = nullcontext(arguments.out.expanduser()) if arguments.format == "markdown" else output_file(arguments.out)
    with output as path, explained(query):
        notes = catalog.read_within_limit(lambda: _write(catalog, arguments, query, path))
    say("\n".join([*notes, f"Wrote {arguments.out}."]), file=sys.stderr)


def _whole(catalog: Catalog, name: str) -> str:
    if name.lower() not in (table.name for table in relations(catalog)):
        raise UsageError(f"There is no table {name!r}. `linklake tables` lists them.")
    return f"from {name}"


def _write(catalog: Catalog, arguments: argparse.Namespace, query: str, path: Path) -> list[str]:
    """Each format's library is imported only when it is needed."""
    if arguments.format in SHEETS:
        from linklake.outputs.sheets import write_csv, write_jsonl, write_parquet, write_xlsx

        writers = {"csv": write_csv, "xlsx": write_xlsx, "jsonl": write_jsonl, "parquet": write_parquet}
        return writers[arguments.format](catalog, query, path)
    if arguments.format == "graphml":
        from linklake.outputs.graphml import write_graphml

        return write_graphml(catalog, arguments.graph or "page", path)
    if arguments.format == "duckdb":
        from linklake.outputs.database import write_duckdb

        return write_duckdb(catalog, path)
    if arguments.format == "markdown":
        from linklake.outputs.markdown_files import write_markdown

        return write_markdown(catalog, path, arguments.include_opted_out)
    if arguments.format == "sitemap":
        from linklake.outputs.sitemaps import write_sitemap

        return write_sitemap(catalog, path, arguments.out)
    from linklake.outputs.warc import write_warc

    return write_warc(catalog, path, packed=arguments.out.suffix == ".gz")
