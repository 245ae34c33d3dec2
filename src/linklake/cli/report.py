import argparse
import sys
from pathlib import Path

from linklake.analysis.audit.findings import judge_all
from linklake.analysis.audit.skips import Skips
from linklake.analysis.connection import open_catalog
from linklake.cli.baselines import add_skips, audit_settings
from linklake.cli.flags import add_judge_all
from linklake.cli.output import output_file, say
from linklake.lake.layout import Lake
from linklake.outputs.report.page import render
from linklake.outputs.report.sites import site_name

EXAMPLE = "linklake report --out report.html"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("report.html"), metavar="FILE", help="Default: report.html.")
    parser.add_argument(
        "--site",
        metavar="HOST",
        help="Report only on this site of the crawl: its pages, with or without www, and the links on them.",
    )
    add_judge_all(parser)
    add_skips(parser)


def run(arguments: argparse.Namespace) -> None:
    skips = Skips.of(audit_settings(arguments))
    site = None if arguments.site is None else site_name(arguments.site)
    catalog = judge_all(open_catalog(Lake(arguments.lake), crawl=arguments.crawl), arguments.judge_all)
    with output_file(arguments.out) as path:
        path.write_text(catalog.read_within_limit(lambda: render(catalog, skips, site)), encoding="utf-8")
    say(f"Wrote {arguments.out}.", file=sys.stderr)
