import argparse
from pathlib import Path

from linklake.api import SAVE_DEFAULTS, save
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say

EXAMPLE = "linklake save seeds.txt 100 pages/ dfs"
HELPS = {"lake": "The lake's folder. Default: DIR."}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", type=Path, metavar="SEEDS_FILE", help="A file of URLs to start from.")
    parser.add_argument("count", type=int, metavar="MAX_PAGES", help="The most pages to save.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="Gets 0.html, 1.html and so on, and index.txt.")
    parser.add_argument("order", choices=("bfs", "dfs"), help="Take the oldest queued URL first, or the newest.")
    add_settings(parser, defaults=SAVE_DEFAULTS, without=["order", "max_pages"], helps=HELPS)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = save(arguments.seeds, arguments.count, arguments.folder, **chosen_settings(arguments))
    say(f"{summary}\nThe pages are listed in {arguments.folder / 'index.txt'}.")
