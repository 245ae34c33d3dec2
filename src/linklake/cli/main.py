"""The `linklake` command. Only the module of the command that is run gets imported, to start fast."""

import argparse
import gc
import logging
import os
import sys
import threading
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NoReturn

from linklake import __version__
from linklake.cli.output import say
from linklake.errors import CrawlError, UsageError
from linklake.workers.imports import hide_modules

EXIT_SECONDS = 10
COMMANDS = {
    "crawl": "Crawl outward from seeds into a lake, or resume an unfinished crawl.",
    "census": "Give each domain of a list a row: whether it is alive, what it runs and whom it blocks.",
    "check": "Check the links of a site or of its build folder, for CI. Exits with status 1 on an error.",
    "demo": "Serve a small web on this machine, and crawl it.",
    "discover": "Find the domains under a suffix, such as a country's.",
    "save": "Save pages as numbered files, breadth first or depth first.",
    "urls": "List one site's URLs.",
    "monitor": "Keep the sites of an allow list fresh: run the crawls that are due, then exit.",
    "extract": "Run selectors, your own functions or main-text extraction over stored pages, with no request.",
    "prune": "Drop old crawls, and the bodies that only they used.",
    "verify": "Check every file of the lake, and say what is damaged, what that costs and how to go on.",
    "sql": "Query the lake.",
    "tables": "List the tables and views, with their columns.",
    "audit": "List what is wrong with the crawled sites, by rule, or write it as a spreadsheet.",
    "diff": "Show what changed between two crawls.",
    "history": "Show the versions of a page, with what changed in each.",
    "report": "Write a report on the lake as one HTML file.",
    "export": "Write a table, a graph or the pages in another format.",
    "status": "Show the state and progress of the latest crawl.",
    "why": "Explain why a URL was fetched or skipped, how the crawl found it, and what is wrong with it.",
}
OF_ANY_CRAWL = ("sql", "report", "audit", "export", "why")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def add_usage(self, usage: str | None, actions: Iterable[argparse.Action], *rest: Any, **options: Any) -> None:
        """The usage line names only what is required, since a crawl's flags would fill a screen."""
        required = [action for action in actions if action.required or not action.option_strings]
        super().add_usage(usage, [argparse.Action(["options"], "options", nargs=0), *required], *rest, **options)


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
    _limit_exit(status)
    gc.freeze()  # or Python spends half a second on a last collection
    sys.exit(status)


def run(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        _overview().parse_args(arguments or ["--help"])
    name, *rest = arguments
    command = import_module(f"linklake.cli.{name}")
    return int(command.run(command_parser(name).parse_intermixed_args(rest)) or 0)


def command_parser(name: str) -> Parser:
    command = import_module(f"linklake.cli.{name}")
    parser = Parser(
        f"linklake {name}",
        description=COMMANDS[name],
        epilog=f"example:\n  {command.EXAMPLE}",
        formatter_class=HelpFormatter,
        allow_abbrev=False,
    )
    command.declare(parser)
    if not parser.get_default("model"):  # a command that crawls has --lake among its settings
        parser.add_argument(
            "--lake",
            metavar="PATH",
            help="The lake's folder, or s3://BUCKET/PREFIX. Default: $LINKLAKE_LAKE, else data/lake.",
        )
    if name in OF_ANY_CRAWL:
        parser.add_argument("--crawl", type=int, metavar="N", help="Show this crawl. Default: the latest.")
    return parser


def _overview() -> Parser:
    parser = Parser(
        "linklake", description="A polite, resumable web crawler that writes a lake: a folder of Parquet tables."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, description in COMMANDS.items():
        commands.add_parser(name, help=description)
    return parser


def _limit_exit(status: int) -> None:
    """At exit Prefect sends its last events. If its server is away, it would try for minutes, and print errors."""
    logging.disable()
    timer = threading.Timer(EXIT_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()


def _report_error(error: Exception, status: int) -> int:
    say("linklake: " + " ".join(str(error).splitlines()), file=sys.stderr)
    return status
