import argparse

from linklake.analysis.wording import count
from linklake.cli.output import say
from linklake.errors import UsageError
from linklake.lake.layout import Lake
from linklake.lake.pruning import prune

EXAMPLE = "linklake prune --keep 7"


def declare(parser: argparse.ArgumentParser) -> None:
    text = "Finished crawls to keep; under monitor, full crawls of each site. Unfinished ones always stay."
    parser.add_argument("--keep", type=int, required=True, metavar="N", help=text)


def run(arguments: argparse.Namespace) -> None:
    if not 1 <= arguments.keep < 10**9:
        raise UsageError(f"--keep {arguments.keep}: keep 1 or more. To drop everything, delete the lake's folder.")
    pruned = prune(Lake(arguments.lake), arguments.keep)
    say(f"Dropped {count(pruned.crawls, 'crawl')} and {count(pruned.bodies, 'stored page')}.")
