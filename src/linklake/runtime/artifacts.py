"""What a run shows in Prefect's UI: log lines, a progress bar and a summary."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import copy_context
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact

from linklake.analysis.summary import Summary, count
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.progress import Progress, log
from linklake.settings.advice import for_form
from linklake.workers.pool import in_background

REPORT_INTERVAL, UPDATE_INTERVAL = 0.25, 5.0


def log_line(message: str) -> None:
    log.info("%s", message)
    get_run_logger().info("%s", message)


def as_code(lines: list[str]) -> str:
    """A Markdown code block. Indented rather than fenced, so that no text inside can end it."""
    return "\n".join("    " + re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)


def post_summary(summary: Summary) -> None:
    get_run_logger().info("%s", summary)
    create_markdown_artifact(
        as_code([*map(for_form, summary.lines())]), key="crawl-summary", description=f"Crawl {summary.crawl_id}"
    )


def post_domains(new: Mapping[str, str]) -> None:
    lines = [f"{domain}, on {page}" for domain, page in sorted(new.items())] or ["None."]
    create_markdown_artifact(as_code(lines), key="new-domains", description=count(len(new), "new domain"))


def update_files(crawl: ActiveCrawl, at_once: bool = False) -> None:
    for line in crawl.update_files(at_once):
        log_line(line)


@contextmanager
def reporting(progress: Progress) -> Iterator[None]:
    """Keep the terminal and Prefect's progress bar current, whatever the flow's own thread is busy with."""
    artifact: UUID = create_progress_artifact(0.0, key="crawl-progress")  # type: ignore[assignment]
    done = threading.Event()

    def report() -> None:
        posted = time.monotonic()
        while not done.wait(REPORT_INTERVAL):
            progress.report()
            if time.monotonic() - posted > UPDATE_INTERVAL:
                update_progress_artifact(artifact, 100 * progress.fraction, str(progress))
                posted = time.monotonic()

    reporter = in_background(copy_context().run, report)
    try:
        yield
    finally:
        done.set()
    reporter.result()
    update_progress_artifact(artifact, 100 * progress.fraction, f"{progress.done:,} pages")
