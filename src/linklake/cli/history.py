import argparse

from linklake.analysis.changes.versions import version_lines
from linklake.analysis.connection import open_catalog
from linklake.cli.output import say
from linklake.errors import UsageError
from linklake.inputs.lists import as_url
from linklake.lake.layout import Lake
from linklake.urls.normalize import normalize

EXAMPLE = "linklake history https://example.com/prices"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="A page that any crawl has fetched, also a pruned one.")


def run(arguments: argparse.Namespace) -> None:
    if not (url := as_url(arguments.url.strip())):
        raise UsageError(f"{arguments.url!r} is no URL. Write it as https://example.com/page.")
    spellings = [url, normalize(url) or url]
    spellings += [] if "://" in arguments.url else [each.replace("https:", "http:", 1) for each in spellings]
    catalog = open_catalog(Lake(arguments.lake))
    say("\n".join(catalog.read_within_limit(lambda: list(version_lines(catalog, spellings)))))
