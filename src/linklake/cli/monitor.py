import argparse

from linklake.analysis.connection import open_catalog
from linklake.api import monitor
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.lake.crawls import now
from linklake.lake.layout import Lake
from linklake.monitoring.agenda import agenda
from linklake.settings import MonitorSettings

EXAMPLE = "linklake monitor --allow-list data/sites.txt --max-time 50m"


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, MonitorSettings, without=["seed_query"])


def run(arguments: argparse.Namespace) -> None:
    started, settings = now(), chosen_settings(arguments)
    with showing_progress():
        summaries = monitor(**settings)
    catalog = open_catalog(Lake(settings.get("lake")))
    say("\n\n".join([*map(str, summaries), "\n".join(catalog.retrying(lambda: list(agenda(catalog, started))))]))
