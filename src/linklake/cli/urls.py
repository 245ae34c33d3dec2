import argparse
import shutil
import sys
from pathlib import Path

from linklake.api import URLS_DEFAULTS, urls
from linklake.cli.display import showing_progress
from linklake.cli.flags import add_settings, chosen_settings
from linklake.cli.output import say

EXAMPLE = "linklake urls https://example.com --out example/ > urls.txt"
HELPS = {"lake": "The lake's folder. Default: DIR."}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="A page of the site, or its bare domain.")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="Gets done.txt and todo.txt.")
    add_settings(parser, defaults=URLS_DEFAULTS, helps=HELPS)


def run(arguments: argparse.Namespace) -> None:
    with showing_progress():
        summary = urls(arguments.url, arguments.out, **chosen_settings(arguments))
    say(summary, file=sys.stderr)
    with (arguments.out.expanduser() / "done.txt").open(encoding="utf-8") as done:
        shutil.copyfileobj(done, sys.stdout)
