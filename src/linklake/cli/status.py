import argparse

from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import current_summaries
from linklake.cli.output import say
from linklake.lake.layout import Lake

EXAMPLE = "linklake status --lake data/lake"


def declare(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> None:
    catalog = open_catalog(Lake(arguments.lake))
    summaries = catalog.retrying(lambda: current_summaries(catalog))
    say("\n\n".join(map(str, summaries)) or f"{catalog.lake.path} holds no crawl yet.")
