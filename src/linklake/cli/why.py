import argparse
import sys

from linklake.analysis.audit.of_url import findings_of
from linklake.analysis.connection import open_catalog
from linklake.analysis.why import explain
from linklake.cli.output import say
from linklake.errors import UsageError
from linklake.inputs.lists import as_url
from linklake.lake.layout import Lake

EXAMPLE = "linklake why https://example.com/staff/"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="A URL that the crawl fetched, skipped or never saw.")


def run(arguments: argparse.Namespace) -> None:
    if not (url := as_url(arguments.url.strip())):
        raise UsageError(f"{arguments.url!r} is no URL. Write it as https://example.com/page.")
    catalog = open_catalog(Lake(arguments.lake), crawl=arguments.crawl)
    spelling, *lines = catalog.retrying(lambda: explain(catalog, url))
    say("\n".join([spelling, *lines]))
    sys.stdout.flush()  # the audit of a large lake takes a while
    for line in catalog.read_within_limit(lambda: findings_of(catalog, spelling)):
        say(line)
