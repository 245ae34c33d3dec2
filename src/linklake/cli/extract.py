import argparse

from linklake.api import extract
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.settings import Settings

EXAMPLE = "linklake extract --select price=span.price --extractor shop.py:product --content"
USED = (
    "select",
    "extractor",
    "extractor_timeout",
    "content",
    "census",
    "technologies",
    "ranks",
    "lake",
    "workers",
    "dask",
)
HELPS = {
    "census": "Find the technologies, third parties and parked pages again.",
    "ranks": "Rank the lake again if it has no host_ranks. Default: on.",
}
NOTHING_ASKED = (
    "The crawl has all of today's columns. To take more from it, give --select, --extractor, --content or --census."
)


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--crawl", type=int, metavar="N", help="The crawl to read. Default: the latest.")
    add_settings(parser, without=Settings.model_fields.keys() - USED, helps=HELPS)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        extracted = extract(arguments.crawl, **chosen_settings(arguments))
    say(str(extracted) or NOTHING_ASKED)
