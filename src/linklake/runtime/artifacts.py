"""What a run shows in Prefect's UI: log lines, a progress bar and a summary."""

import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from uuid import UUID

from prefect import get_run_logger
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate
from prefect.runtime import flow_run, task_run

from linklake.analysis.extracted import Extracted
from linklake.analysis.summary import Summary
from linklake.analysis.wording import count
from linklake.crawling.active import ActiveCrawl
from linklake.crawling.progress import Progress, log
from linklake.runtime.server.link import current_link
from linklake.settings.advice import for_form
from linklake.workers.pool import in_background

REPORT_INTERVAL, UPDATE_INTERVAL = 0.25, 5.0


def log_line(message: str) -> None:
    log.info("%s", message)
    get_run_logger().info("%s", message)


def warn(message: str) -> None:
    log.warning("%s", message)
    get_run_logger().warning("%s", message)


def as_code(lines: list[str]) -> str:
    """A Markdown code block. Indented rather than fenced, so that no text inside can end it."""
    return "\n".join("    " + re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)


def post_markdown(markdown: str, key: str, description: str | None = None) -> None:
    artifact = _artifact("markdown", markdown, key, description)
    current_link.get().send(lambda client: client.create_artifact(artifact))


def _artifact(kind: str, data: object, key: str, description: str | None) -> ArtifactCreate:
    return ArtifactCreate(
        type=kind, data=data, key=key, description=description, task_run_id=task_run.id, flow_run_id=flow_run.id
    )


def post_summary(summary: Summary) -> None:
    get_run_logger().info("%s", summary)
    post_markdown(
        as_code([*map(for_form, summary.lines())]), key="crawl-summary", description=f"Crawl {summary.crawl_id}"
    )


def post_extracted(extracted: Extracted) -> None:
    get_run_logger().info("%s", extracted)
    post_markdown(as_code([*map(for_form, extracted.lines())]), key="extract-summary")


def post_domains(new: Mapping[str, str]) -> None:
    lines = [f"{domain}, on {page}" for domain, page in sorted(new.items())] or ["None."]
    post_markdown(as_code(lines), key="new-domains", description=count(len(new), "new domain"))


def update_files(crawl: ActiveCrawl, at_once: bool = False) -> None:
    for line in crawl.update_files(at_once):
        log_line(line)


class ProgressArtifact:
    """Updates that pile up between two of the link's rounds become one."""

    def __init__(self) -> None:
        self._link = current_link.get()
        self._id: UUID | None = None
        self._latest: ArtifactUpdate | None = None
        self._posted: ArtifactUpdate | None = None
        self._artifact = _artifact("progress", 0.0, "crawl-progress", None)
        self._link.send(self._post)

    def update(self, fraction: float, description: str) -> None:
        self._latest = ArtifactUpdate(data=100 * fraction, description=description)
        self._link.send(self._post)

    def _post(self, client: SyncPrefectClient) -> None:
        self._id = self._id or client.create_artifact(self._artifact).id
        if (latest := self._latest) and latest is not self._posted:
            client.update_artifact(self._id, latest)
            self._posted = latest


@contextmanager
def reporting(progress: Progress) -> Iterator[None]:
    """Keep the terminal and Prefect's progress bar current, whatever the flow's own thread is busy with."""
    artifact, done = ProgressArtifact(), threading.Event()

    def report() -> None:
        posted = time.monotonic()
        while not done.wait(REPORT_INTERVAL):
            progress.report()
            if time.monotonic() - posted > UPDATE_INTERVAL:
                artifact.update(progress.fraction, str(progress))
                posted = time.monotonic()

    reporter = in_background(report)
    try:
        yield
    finally:
        done.set()
    reporter.result()
    artifact.update(progress.fraction, f"{progress.done:,} pages")
