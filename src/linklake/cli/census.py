import argparse

from linklake.api import census
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_seeds, add_settings, chosen_settings
from linklake.cli.output import say
from linklake.settings import CensusSettings

EXAMPLE = "linklake census domains.csv --contact you@example.org"


def declare(parser: argparse.ArgumentParser) -> None:
    add_seeds(parser)
    add_settings(parser, CensusSettings, without=CensusSettings.fixed)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = census(arguments.seeds, **chosen_settings(arguments))
    say(summary)
