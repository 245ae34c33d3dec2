"""The `linklake` command. Only the module of the command that is run gets imported, to start fast."""

import argparse
import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from linklake import __version__
from linklake.cli.output import say
from linklake.errors import CrawlError, UsageError
from linklake.workers.imports import hide_modules

COMMANDS = {
    "crawl": "Crawl outward from seeds into a lake, or resume an unfinished crawl.",
    "demo": "Serve a small web on this machine, and crawl it.",
    "discover": "Find the domains under a suffix, such as a country's.",
    "save": "Save pages as numbered files, breadth first or depth first.",
    "urls": "List one site's URLs.",
    "monitor": "Keep the sites of an allow list fresh: do the crawls that are due, and end.",
    "prune": "Drop old crawls, and the bodies that only they used.",
    "sql": "Query the lake.",
    "tables": "List the tables and views, with their columns.",
    "diff": "Say what changed between two crawls.",
    "report": "Write a report on the lake as one HTML file.",
    "export": "Write a table, a graph or the pages in another format.",
    "status": "Say where the latest crawl stands.",
    "why": "Say what became of a URL, and how the crawl came to it.",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def main() -> NoReturn:
    hide_modules("pandas")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except UsageError as error:
        status = _report_error(error, 2)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except (CrawlError, OSError) as error:
        status = _report_error(error, 1)
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # or Python spends half a second on a last collection
    sys.exit(status)


def run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        _overview().parse_args(arguments or ["--help"])
    name, *rest = arguments
    command = import_module(f"linklake.cli.{name}")
    parser = Parser(
        f"linklake {name}",
        description=COMMANDS[name],
        epilog=f"example:\n  {command.EXAMPLE}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    usual_lake = getattr(command, "LAKE", "$LINKLAKE_LAKE, else data/lake")
    parser.add_argument("--lake", metavar="PATH", help=f"The lake's folder. Default: {usual_lake}.")
    command.declare(parser)
    return int(command.run(parser.parse_intermixed_args(rest)) or 0)


def _overview() -> Parser:
    parser = Parser("linklake", description="A polite, resumable web crawler that leaves a Parquet lake.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, description in COMMANDS.items():
        commands.add_parser(name, help=description)
    return parser


def _report_error(error: Exception, status: int) -> int:
    say("linklake: " + " ".join(str(error).splitlines()), file=sys.stderr)
    return status
