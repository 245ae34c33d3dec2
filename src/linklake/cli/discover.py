import argparse

from linklake.api import discover
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_seeds, add_settings, chosen_settings
from linklake.cli.output import say
from linklake.settings import DiscoverSettings

EXAMPLE = "linklake discover rw data/rw-seeds.txt --out sites.json"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tld", metavar="TLD", help="A public suffix, such as rw, .rw or gov.rw.")
    add_seeds(parser)
    parser.add_argument("--out", default="sites.json", metavar="FILE", help="The list to add to. Default: sites.json.")
    add_settings(parser, DiscoverSettings)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = discover(arguments.tld, arguments.seeds, arguments.out, **chosen_settings(arguments))
    say(f"{summary}\nThe domains are in {arguments.out}.")
