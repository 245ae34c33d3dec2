import argparse
import sys

from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import NO_EARLIER_CRAWL, Diff, changes_of, why_no_comparison
from linklake.analysis.url_map import parse_url_map, require_matches
from linklake.cli.output import say
from linklake.cli.sql import add_format, show
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake

EXAMPLE = "linklake diff --fail-on broken"
MAP_HINT = "To compare a site with its copy at another address, pass --map OLD=NEW."


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "crawls",
        type=int,
        nargs="*",
        metavar="CRAWL",
        help="Two crawls' numbers. Default: the last two of related seeds.",
    )
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="Compare as if URLs that begin with OLD began with NEW, as for staging against production. Repeatable.",
    )
    parser.add_argument("--fail-on", choices=["broken"], help="Exit with status 1 if a page is newly broken.")
    add_format(parser)


def run(arguments: argparse.Namespace) -> None:
    url_map = parse_url_map(arguments.map)
    catalog, pair = open_catalog(Lake(arguments.lake)), tuple(arguments.crawls)
    known = [
        crawl_id for (crawl_id,) in catalog.retrying(lambda: catalog.query("select crawl_id from crawls").fetchall())
    ]
    if pair and (len(pair) != 2 or not set(pair) <= set(known)):
        raise UsageError(f"Give two of the lake's crawls, or none, not {pair}. `select * from crawls` lists them.")
    catalog.retrying(lambda: require_matches(catalog, url_map))
    diff = Diff(catalog, changes_of(catalog, pair, url_map))
    show(catalog, diff.query, arguments.format)
    reason = None if pair or diff.counts else catalog.retrying(lambda: why_no_comparison(catalog, url_map))
    say(reason or f"Changes: {diff}.", file=sys.stderr)
    if not url_map and (reason not in (None, NO_EARLIER_CRAWL) or (pair and _start_apart(catalog, pair))):
        say(MAP_HINT, file=sys.stderr)
    diff.require_none(arguments.fail_on)


def _start_apart(catalog: Catalog, pair: tuple[int, ...]) -> bool:
    old, new = (f"select site_of(unnest(seeds)) from crawls where crawl_id = {crawl_id}" for crawl_id in pair)
    return not catalog.retrying(lambda: catalog.rows(f"{old} intersect {new}"))
