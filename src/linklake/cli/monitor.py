import argparse

from linklake.api import monitor
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.settings import MonitorSettings

EXAMPLE = "linklake monitor --allow-list data/sites.txt --max-time 50m"


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, MonitorSettings, without=["seed_query"])


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summaries = monitor(**chosen_settings(arguments))
    say("\n\n".join(map(str, summaries)) or "Nothing was due.")
