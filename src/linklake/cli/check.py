import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linklake.cli.flags import add_save_baseline, add_settings, chosen_settings, without_old_baseline
from linklake.cli.output import say
from linklake.errors import CrawlError, UsageError
from linklake.settings import CheckSettings
from linklake.workers.pools import prestart_workers

EXAMPLE = "linklake check public --base-url https://example.com/docs/"
HELPS = {"lake": "Keep the crawl in this lake. Default: no lake is left."}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="A site's URL, or the folder that its build writes.")
    parser.add_argument("--format", choices=("text", "json", "github"), default="text", help="Default: text.")
    add_save_baseline(parser)
    add_settings(parser, CheckSettings, without=(*CheckSettings.fixed, "notify"), helps=HELPS)


def run(arguments: argparse.Namespace) -> int:
    chosen = without_old_baseline(chosen_settings(arguments), arguments.save_baseline)
    if chosen.get("notify"):
        raise UsageError(f"A check has no --notify. Take it out of {arguments.config}, or use `crawl`.")
    prestart_workers(CheckSettings().processes)  # they get ready while the rest is imported
    from linklake.api import split_settings
    from linklake.checking.check import check
    from linklake.checking.formats import FORMATS
    from linklake.cli.baselines import save_baseline
    from linklake.cli.display import showing_progress

    with showing_progress(), _lake(chosen) as lake:
        settings, secrets = split_settings(CheckSettings, chosen | {"lake": lake})
        with check(arguments.target, settings, secrets, is_kept=lake == chosen.get("lake")) as (findings, result):
            fail_on = None if arguments.save_baseline else settings.fail_on
            has_failed = findings.has_any(fail_on)
            try:
                say("\n".join(FORMATS[arguments.format](result)))
                sys.stdout.flush()
            except BrokenPipeError:  # a reader that stops early, such as `head`, must not turn a failure into a pass
                if has_failed:
                    raise CrawlError(result.summary[-1]) from None
            if arguments.save_baseline:
                save_baseline(findings, arguments.save_baseline)
            if not has_failed:
                findings.require_whole(fail_on)
    return int(has_failed)


@contextmanager
def _lake(chosen: dict[str, Any]) -> Iterator[str | Path]:
    if chosen.get("lake"):
        yield chosen["lake"]
    else:
        with tempfile.TemporaryDirectory(prefix="linklake-check-") as folder:
            yield folder
