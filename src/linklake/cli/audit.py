import argparse
import sys
from pathlib import Path

from linklake.analysis.audit.findings import EXAMPLES, Findings, judge_all
from linklake.analysis.audit.skips import Skips
from linklake.analysis.connection import open_catalog
from linklake.cli.baselines import add_skips, audit_settings, save_baseline
from linklake.cli.flags import add_judge_all, add_save_baseline
from linklake.cli.output import output_file, say
from linklake.errors import UsageError
from linklake.lake.layout import Lake
from linklake.outputs.audit import write_csv, write_xlsx

EXAMPLE = "linklake audit --out audit.xlsx --fail-on error"
WRITERS = {".xlsx": write_xlsx, ".csv": write_csv}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="Also write all findings: as .xlsx, with a summary sheet and a sheet a rule, or as .csv.",
    )
    parser.add_argument(
        "--fail-on",
        choices=["error", "warning"],
        help="Exit with status 1 if there is a finding of at least this severity, or the crawl has not finished.",
    )
    parser.add_argument(
        "--examples",
        type=int,
        default=EXAMPLES,
        metavar="N",
        help=f"Findings to show of each rule. Default: {EXAMPLES}.",
    )
    add_judge_all(parser)
    add_skips(parser)
    add_save_baseline(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.out and arguments.out.suffix.lower() not in WRITERS:
        raise UsageError(f"--out {arguments.out} names no format. Give a file that ends in .xlsx or .csv.")
    if not 0 <= arguments.examples <= 10**9:
        raise UsageError(f"--examples {arguments.examples} is no number of findings. Give 0 or more.")
    settings = audit_settings(arguments)
    catalog = judge_all(open_catalog(Lake(arguments.lake), crawl=arguments.crawl), arguments.judge_all)
    findings = catalog.read_within_limit(lambda: Findings(catalog, skips=Skips.of(settings)))
    if arguments.save_baseline:
        save_baseline(findings, arguments.save_baseline)
    if arguments.out:
        with output_file(arguments.out) as path:
            notes = WRITERS[arguments.out.suffix.lower()](findings, path)
        say("\n".join([*notes, f"Wrote {arguments.out}."]), file=sys.stderr)
    try:
        say("\n".join(findings.lines(arguments.examples)))
        sys.stdout.flush()
    finally:  # a reader that stops early, such as `head`, must not turn a failure into a pass
        findings.require_none(None if arguments.save_baseline or settings.fail_on == "broken" else settings.fail_on)
