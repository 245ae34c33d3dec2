"""One level of the crawl: fetch ─► extract ─► dedupe, each stage starting as soon as it has something to do."""

import itertools
import math
import time
from contextlib import suppress
from pathlib import Path

from prefect import task
from prefect.futures import PrefectFuture

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.round import Round
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN
from linklake.runtime.submitter import TaskSubmitter
from linklake.tasks.dedupe import dedupe
from linklake.tasks.extract import extract_links
from linklake.tasks.fetch import fetch_batch


@task(name="level", task_run_name="level {depth}", **PLAIN)
def crawl_level(crawl: ActiveCrawl, submitter: TaskSubmitter, depth: int) -> int:
    """Work until the level has no pending URL. Returns the pages fetched so far."""
    crawl.progress.level = depth
    while not crawl.session.time_is_up and (requests := crawl.planner.plan_round(depth)):
        round_ = Round.of(crawl, requests, submitter.slots)
        try:
            _run_round(crawl, submitter, round_, depth)
        except BaseException:
            _stop_fetchers(round_)
            raise
        round_.clear()
    log_line(f"Level {depth}: {crawl.progress.done:,} fetched so far, {crawl.progress.queued:,} queued")
    return crawl.progress.done


def _run_round(crawl: ActiveCrawl, submitter: TaskSubmitter, round_: Round, depth: int) -> None:
    fetching = [
        submitter.submit(
            fetch_batch,
            fetchers=submitter.fetchers,
            batch=spool.folder,
            credentials=crawl.session.credentials,
            depth=depth,
        )
        for spool in round_.spools
    ]
    extracting: list[PrefectFuture[list[Path]]] = []
    waiting: list[Path] = []
    dedupe_at = _next_dedupe(crawl)
    while fetching or extracting:
        submitter.wait()
        submitter.collect(fetching)
        round_.results.parts += itertools.chain(*submitter.collect(extracting))
        waiting += round_.new_answers()
        # Each task costs Prefect's server time, so a free parser takes a whole share of what waits.
        while waiting and len(extracting) < submitter.slots:
            share = [waiting.pop(0) for _ in range(math.ceil(len(waiting) / (submitter.slots + 1)))]
            extracting.append(
                submitter.submit(
                    extract_links, parsers=submitter.parsers, extract=crawl.extract, answers=share, depth=depth
                )
            )
        round_.keep_time()
        submitter.progress.update(crawl)
        if round_.results and (time.monotonic() > dedupe_at or not (fetching or extracting)):
            dedupe(crawl, round_.take_results(), depth)
            dedupe_at = _next_dedupe(crawl)


def _next_dedupe(crawl: ActiveCrawl) -> float:
    """Its cost follows the frontier's size, so a large one is deduped less often."""
    return time.monotonic() + 3 + (crawl.progress.done + crawl.progress.queued) / 100_000


def _stop_fetchers(round_: Round) -> None:
    """Give the fetchers a moment to commit what they have. The next run takes it from there."""
    with suppress(OSError):
        round_.stop()
        time.sleep(0.3)
