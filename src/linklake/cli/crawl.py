import argparse

from linklake.api import crawl
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_seeds, add_settings, chosen_settings
from linklake.cli.output import say

EXAMPLE = "linklake crawl example.com --max-depth 3 --contact you@example.org"


def declare(parser: argparse.ArgumentParser) -> None:
    add_seeds(parser)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = crawl(arguments.seeds, **chosen_settings(arguments))
    say(summary)
