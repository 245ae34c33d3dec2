import argparse

from pydantic import TypeAdapter, ValidationError

from linklake.analysis.pruning import prune
from linklake.analysis.wording import count
from linklake.cli.output import say
from linklake.errors import UsageError
from linklake.lake.layout import Lake
from linklake.settings.values import Seconds

EXAMPLE = "linklake prune --keep 7"


def declare(parser: argparse.ArgumentParser) -> None:
    text = (
        "Finished crawls to keep; under monitor, full crawls of each site. "
        "Unfinished ones always stay, and so does each site's last whole crawl."
    )
    parser.add_argument("--keep", type=int, required=True, metavar="N", help=text)
    text = "Also drop from the histories what was last seen longer ago, such as 90d. Default: keep all."
    parser.add_argument("--keep-history", type=_seconds, metavar="DURATION", help=text)


def run(arguments: argparse.Namespace) -> None:
    if not 1 <= arguments.keep < 10**9:
        raise UsageError(f"--keep {arguments.keep}: keep 1 or more. To drop everything, delete the lake's folder.")
    pruned = prune(Lake(arguments.lake), arguments.keep, arguments.keep_history)
    say(f"Dropped {count(pruned.crawls, 'crawl')} and {count(pruned.bodies, 'stored page')}.")
    if arguments.keep_history is not None:
        say(f"Dropped {count(pruned.versions, 'version')} from the history.")


def _seconds(text: str) -> float:
    try:
        return TypeAdapter(Seconds).validate_python(text)
    except ValidationError:
        raise argparse.ArgumentTypeError(f"{text!r} is no duration; write it as 12h or 90d") from None
