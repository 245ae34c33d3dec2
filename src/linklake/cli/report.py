import argparse
import sys
from pathlib import Path

from linklake.analysis.connection import open_catalog
from linklake.cli.output import output_file, say
from linklake.lake.layout import Lake
from linklake.outputs.memory import read_within_limit
from linklake.outputs.report.page import render

EXAMPLE = "linklake report --out report.html"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE", help="Default: report.html.")


def run(arguments: argparse.Namespace) -> None:
    catalog = open_catalog(Lake(arguments.lake))
    with output_file(arguments.out) as path:
        path.write_text(read_within_limit(catalog, lambda: render(catalog)), encoding="utf-8")
    say(f"Wrote {arguments.out}.", file=sys.stderr)
