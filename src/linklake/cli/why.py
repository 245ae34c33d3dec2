import argparse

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
    catalog = open_catalog(Lake(arguments.lake))
    whole = as_url(arguments.url.strip(), keep_session_ids=True) or url  # as a crawl with --no-traps has it
    lines = catalog.retrying(lambda: explain(catalog, whole) or explain(catalog, url))
    say("\n".join(lines or [url, "  never seen: no page of the latest crawl links to it"]))
