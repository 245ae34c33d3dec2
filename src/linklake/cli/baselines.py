"""The flags by which `check`, `audit` and `report` leave findings out."""

import argparse
import sys
from pathlib import Path

from linklake.analysis.audit.baselines import baseline_text
from linklake.analysis.audit.findings import Findings
from linklake.analysis.wording import count
from linklake.cli.flags import add_setting, read_config, without_old_baseline
from linklake.cli.output import output_file, say
from linklake.errors import CrawlError
from linklake.settings import CheckSettings, MonitorSettings, Settings

SKIPS = ("skip_rule", "skip_url", "baseline")
READ = (*SKIPS, "judge_all", "fail_on", "lake")
KNOWN = {*MonitorSettings.model_fields, *CheckSettings.model_fields, "header", "notify"}


def add_skips(parser: argparse.ArgumentParser) -> None:
    for name in SKIPS:
        add_setting(parser, name)
    text = "A crawl's or a check's TOML file, for the settings that this command has. Flags override it."
    parser.add_argument("--config", type=Path, metavar="FILE", help=text)


def audit_settings(arguments: argparse.Namespace) -> Settings:
    """The config file also fills in --lake and --judge-all. A key that no command knows is an error."""
    config = read_config(arguments.config) if arguments.config else {}
    flags = {name: value for name in READ if (value := getattr(arguments, name, None)) is not None}
    chosen = {name: value for name, value in config.items() if name in READ or name not in KNOWN} | flags
    settings = Settings.parse(without_old_baseline(chosen, getattr(arguments, "save_baseline", None)))
    arguments.lake, arguments.judge_all = chosen.get("lake"), settings.judge_all if "judge_all" in chosen else None
    return settings


def save_baseline(findings: Findings, path: Path) -> None:
    try:
        findings.require_whole("error")
    except CrawlError:
        why = findings.crawl_gap or "A site could not be seen."
        raise CrawlError(f"{why} So {path} is not written: it would lack findings.") from None
    entries = findings.entries()
    with output_file(path, "--save-baseline") as temporary:
        temporary.write_text(baseline_text(entries), encoding="utf-8")
    say(f"Wrote {path}, with {count(len(entries), 'finding')}.", file=sys.stderr)
