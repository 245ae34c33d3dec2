import argparse

from linklake.cli.display import attended
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.flows.launch import monitor
from linklake.settings import MonitorSettings

EXAMPLE = "linklake monitor --allow-list data/sites.txt --max-time 50m"


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, MonitorSettings)


def run(arguments: argparse.Namespace) -> None:
    with attended():
        summaries = monitor(**chosen_settings(arguments))
    say("\n\n".join(map(str, summaries)) or "Nothing was due.")
