"""What a run shows in Prefect's UI: log lines, a progress bar and a summary."""

import re
import time
from collections.abc import Mapping
from uuid import UUID

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact

from linklake.analysis.summary import Summary, count
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.progress import log

UPDATE_INTERVAL = 5.0


def log_line(message: str) -> None:
    log.info("%s", message)
    get_run_logger().info("%s", message)


def as_code(lines: list[str]) -> str:
    """A Markdown code block. Indented rather than fenced, so that no text inside can end it."""
    return "\n".join("    " + re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)


def post_summary(summary: Summary) -> None:
    get_run_logger().info("%s", summary)
    create_markdown_artifact(as_code(summary.lines()), key="crawl-summary", description=f"Crawl {summary.crawl_id}")


def post_domains(new: Mapping[str, str]) -> None:
    lines = [f"{domain}, on {page}" for domain, page in sorted(new.items())] or ["None."]
    create_markdown_artifact(as_code(lines), key="new-domains", description=count(len(new), "new domain"))


class ProgressReporter:
    """Keeps the terminal, Prefect's progress bar and the crawl's output files current."""

    def __init__(self) -> None:
        self.id: UUID = create_progress_artifact(0.0, key="crawl-progress")  # type: ignore[assignment]
        self.updated = time.monotonic()

    def update(self, crawl: ActiveCrawl, at_once: bool = False) -> None:
        (progress := crawl.progress).report()
        for line in crawl.update_files(at_once):
            log_line(line)
        if at_once or time.monotonic() - self.updated > UPDATE_INTERVAL:
            update_progress_artifact(self.id, 100 * progress.fraction, str(progress))
            self.updated = time.monotonic()
