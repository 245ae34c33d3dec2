import argparse

from linklake.cli.display import attended
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say
from linklake.demo.server import serve
from linklake.demo.sites import SEEDS
from linklake.flows.launch import crawl
from linklake.lake.layout import Lake

EXAMPLE = "linklake demo  # and once more, to see the web change"


def declare(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, defaults={"delay": 0.05, "max_depth": 5}, without=["proxy"])


def run(arguments: argparse.Namespace) -> None:
    settings = chosen_settings(arguments)
    second_edition = len(Lake(settings.get("lake")).published()) % 2 == 1
    with serve(second_edition) as proxy, attended():
        summary = crawl(SEEDS, **settings | {"proxy": proxy})
    say(summary)
