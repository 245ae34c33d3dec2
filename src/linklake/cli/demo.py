import argparse

from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.demo.lake import DEFAULTS, crawl_demo

EXAMPLE = "linklake demo  # and once more, to see the web change"


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, defaults=DEFAULTS, without=["proxy", "seed_query"])


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = crawl_demo(**chosen_settings(arguments))
    say(summary)
