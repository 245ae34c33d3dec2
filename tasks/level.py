"""One level of the crawl: fetch ─► extract ─► dedupe, each stage starting as soon as it has something to do."""

import itertools
import math
import time
from contextlib import suppress
from pathlib import Path

from prefect import task
from prefect.futures import PrefectFuture

from linklake.tasks.announce import announce
from linklake.tasks.dedupe import dedupe
from linklake.tasks.policy import PLAIN
from linklake.tasks.stagehand import Stagehand
from linklake.work.round import Round
from linklake.work.run import Run


@task(name="level", task_run_name="level {depth}", **PLAIN)
def crawl_level(run: Run, stagehand: Stagehand, depth: int) -> int:
    """Work until the level has no pending URL. Returns the pages fetched so far."""
    run.progress.level = depth
    while not run.shift.time_is_up and (tickets := run.planner.plan_round(depth)):
        round_ = Round.of(run, tickets, stagehand.hands)
        try:
            _play(run, stagehand, round_, depth)
        except BaseException:
            _wind_down(round_)
            raise
        round_.clear()
    announce(f"Level {depth}: {run.progress.done:,} fetched so far, {run.progress.queued:,} queued")
    return run.progress.done


def _play(run: Run, stagehand: Stagehand, round_: Round, depth: int) -> None:
    fetching = [stagehand.fetch(spool.folder, depth) for spool in round_.spools]
    extracting: list[PrefectFuture[list[Path]]] = []
    waiting: list[Path] = []
    dedupe_at = _next_dedupe(run)
    while fetching or extracting:
        stagehand.wait()
        stagehand.collect(fetching)
        round_.harvest.parts += itertools.chain(*stagehand.collect(extracting))
        waiting += round_.new_answers()
        # Each task costs Prefect's server time, so a free parser takes a whole share of what waits.
        while waiting and len(extracting) < stagehand.hands:
            share = [waiting.pop(0) for _ in range(math.ceil(len(waiting) / (stagehand.hands + 1)))]
            extracting.append(stagehand.extract(run, share, depth))
        round_.keep_time()
        stagehand.report(run)
        if round_.harvest and (time.monotonic() > dedupe_at or not (fetching or extracting)):
            dedupe(run, round_.take_harvest(), depth)
            dedupe_at = _next_dedupe(run)


def _next_dedupe(run: Run) -> float:
    """Its cost follows the frontier's size, so a large one is deduped less often."""
    return time.monotonic() + 3 + (run.progress.done + run.progress.queued) / 100_000


def _wind_down(round_: Round) -> None:
    """Give the fetchers a moment to commit what they have. The next run takes it from there."""
    with suppress(OSError):
        round_.stop()
        time.sleep(0.3)
