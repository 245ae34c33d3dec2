import argparse
import shlex

from linklake.analysis.plain_views import write_views
from linklake.analysis.wording import count
from linklake.cli.output import say
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.repairing import cost_of, repair
from linklake.lake.verifying import RESTORED, verify

EXAMPLE = "linklake verify --lake data/lake"


def declare(parser: argparse.ArgumentParser) -> None:
    text = "Delete the damaged files and what is lost with them, so that the rest of the lake is whole."
    parser.add_argument("--repair", action="store_true", help=text)


def run(arguments: argparse.Namespace) -> int:
    lake = Lake(arguments.lake)
    files, damage = (0, repair(lake)) if arguments.repair else verify(lake)
    for path, problem in sorted(damage.items()):
        cost = "" if problem == RESTORED else f"\n  This costs {cost_of(lake, path)}."
        say(f"{path.relative_to(lake.root)} {problem}.{cost}")
    if arguments.repair:
        with writing(lake):
            write_views(lake)
        say(f"{lake.path} is whole{' again, without what was damaged' if damage else ''}.")
        return 0
    say(f"Checked {count(files, 'file')} of {lake.path}: {len(damage) or 'none'} damaged or missing.")
    if damage:
        say(
            "Put back any file of which you have a copy. Then run this, which deletes what is still lost:\n"
            f"  linklake verify --repair --lake {shlex.quote(str(lake.path))}"
        )
    return 1 if damage else 0
