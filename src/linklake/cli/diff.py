import argparse
import sys

from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import NO_EARLIER_CRAWL, Diff, changes_of, why_no_comparison
from linklake.analysis.site_results import require_seen, unseen_sites
from linklake.analysis.url_map import parse_url_map, require_matches
from linklake.cli.output import say
from linklake.cli.sql import TABLE_ROWS, show
from linklake.errors import CrawlError, UsageError
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake
from linklake.settings import Settings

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
    parser.add_argument(
        "--fail-on",
        choices=["broken"],
        help="Exit with status 1 if a page is newly broken, or a seed's site could not be seen.",
    )
    parser.add_argument(
        "--ignore-changes",
        action="append",
        default=[],
        metavar="CSS",
        help="These elements count as no change, besides those that the crawl was told. Repeatable.",
    )
    parser.add_argument(
        "--format",
        choices=("text", "table", "csv", "json"),
        default="text",
        help=f"Default: text, with the changed words marked. It and table show {TABLE_ROWS} changes at most.",
    )
    parser.add_argument("--details", action="store_true", help="As rows, give change_details rather than changes.")


def run(arguments: argparse.Namespace) -> None:
    url_map = parse_url_map(arguments.map)
    catalog, pair = open_catalog(Lake(arguments.lake)), tuple(arguments.crawls)
    known = [
        crawl_id for (crawl_id,) in catalog.retrying(lambda: catalog.query("select crawl_id from crawls").fetchall())
    ]
    if pair and (len(pair) != 2 or not set(pair) <= set(known)):
        raise UsageError(f"Give two of the lake's crawls, or none, not {pair}. `select * from crawls` lists them.")
    catalog.retrying(lambda: require_matches(catalog, url_map))
    ignored = Settings.parse({"ignore_changes": arguments.ignore_changes}).ignore_changes
    diff = Diff(catalog, changes_of(catalog, pair, url_map, ignored))
    if arguments.format != "text" or arguments.details:
        show(catalog, diff.details if arguments.details else diff.query, arguments.format.replace("text", "table"))
    else:
        for line in diff.lines(TABLE_ROWS):
            say(line)
    reason = None if pair or diff.counts else catalog.retrying(lambda: why_no_comparison(catalog, url_map))
    say(reason or f"Changes: {diff}. {diff.noise()}".strip(), file=sys.stderr)
    if not url_map and (reason not in (None, NO_EARLIER_CRAWL) or (pair and _start_apart(catalog, pair))):
        say(MAP_HINT, file=sys.stderr)
    if arguments.fail_on:
        require_seen(unseen_sites(catalog, pair[1] if pair else None), arguments.fail_on)
    if failure := diff.failure(arguments.fail_on):
        raise CrawlError(failure)


def _start_apart(catalog: Catalog, pair: tuple[int, ...]) -> bool:
    old, new = (f"select site_of(unnest(seeds)) from crawls where crawl_id = {crawl_id}" for crawl_id in pair)
    return not catalog.retrying(lambda: catalog.rows(f"{old} intersect {new}"))
