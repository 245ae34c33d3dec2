import argparse

from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.demo.lake import DEFAULTS, census_demo, crawl_demo

EXAMPLE = "linklake demo  # and once more, to see the web change"
HELPS = {"census": "Take a census of 70 made-up domains instead, as `linklake census` would."}


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, defaults=DEFAULTS, without=["proxy", "seed_query"], helps=HELPS)
    parser.set_defaults(defaults={})  # the crawl and the census each add their own


def run(arguments: argparse.Namespace) -> None:
    settings = chosen_settings(arguments)
    with showing_progress():
        summary = census_demo(**settings) if settings.get("census") else crawl_demo(**settings)
    say(summary)
