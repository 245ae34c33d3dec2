import argparse
import sys

from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff, why_no_comparison
from linklake.cli.output import say
from linklake.cli.sql import add_format, show
from linklake.errors import UsageError
from linklake.lake.layout import Lake

EXAMPLE = "linklake diff --fail-on broken"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "crawls",
        type=int,
        nargs="*",
        metavar="CRAWL",
        help="Two crawls' numbers. Default: the last two of related seeds.",
    )
    parser.add_argument("--fail-on", choices=["broken"], help="Exit with status 1 if a page is newly broken.")
    add_format(parser)


def run(arguments: argparse.Namespace) -> None:
    catalog, pair = open_catalog(Lake(arguments.lake)), tuple(arguments.crawls)
    known = [
        crawl_id for (crawl_id,) in catalog.retrying(lambda: catalog.query("select crawl_id from crawls").fetchall())
    ]
    if pair and (len(pair) != 2 or not set(pair) <= set(known)):
        raise UsageError(f"Give two of the lake's crawls, or none, not {pair}. `select * from crawls` lists them.")
    diff = Diff(catalog, f"changes_between{pair}" if pair else "changes")
    show(catalog, diff.query, arguments.format)
    reason = None if pair or diff.counts else catalog.retrying(lambda: why_no_comparison(catalog))
    say(reason or f"Changes: {diff}.", file=sys.stderr)
    diff.require_none(arguments.fail_on)
