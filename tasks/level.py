"""One level of the crawl: fetch ─► extract ─► dedupe, each stage starting as soon as it has something to do."""

import itertools
import math
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from prefect import Task, task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from linklake.tasks.announce import ProgressArtifact, announce
from linklake.tasks.dedupe import dedupe
from linklake.tasks.extract import extract_links
from linklake.tasks.fetch import fetch_batch
from linklake.tasks.policy import PLAIN
from linklake.work.round import Round
from linklake.work.run import Run

TICK = 0.05


class Stagehand:
    """Submits tasks to the run's task runner, and wakes whoever waits when one ends."""

    def __init__(self, runner: TaskRunner[Any]) -> None:
        self.runner, self.artifact = runner, ProgressArtifact()
        self._ended: set[int] = set()
        self._bell = threading.Event()

    def submit(self, work: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        future: PrefectFuture[Any] = self.runner.submit(work, parameters)
        future.add_done_callback(lambda _: self._ring(id(future)))
        return future

    def collect(self, futures: list[PrefectFuture[Any]]) -> list[Any]:
        """Take out the futures that are done, and return their results or raise their errors."""
        done = [future for future in futures if id(future) in self._ended]
        for future in done:
            futures.remove(future)
            self._ended.remove(id(future))
        return [future.result() for future in done]

    def report(self, run: Run, at_once: bool = False) -> None:
        run.progress.report()
        self.artifact.update(run.progress, at_once)
        for news in run.update_outlet(at_once):
            announce(news)

    def wait(self) -> None:
        self._bell.wait(TICK)
        self._bell.clear()

    def _ring(self, key: int) -> None:
        self._ended.add(key)
        self._bell.set()


@task(name="level", task_run_name="level {depth}", **PLAIN)
def crawl_level(run: Run, stagehand: Stagehand, depth: int) -> int:
    """Work until the level has no pending URL. Returns the pages fetched so far."""
    run.progress.level = depth
    while not run.shift.time_is_up and (tickets := run.planner.plan_round(depth)):
        round_ = Round.of(run, tickets)
        try:
            _play(run, stagehand, round_, depth)
        except BaseException:
            _wind_down(round_)
            raise
        round_.clear()
    announce(f"Level {depth}: {run.progress.done:,} fetched so far, {run.progress.queued:,} queued")
    return run.progress.done


def _play(run: Run, stagehand: Stagehand, round_: Round, depth: int) -> None:
    crew = run.shift.crew
    fetching = [stagehand.submit(fetch_batch, crew=crew, batch=spool.folder, depth=depth) for spool in round_.spools]
    extracting: list[PrefectFuture[list[Path]]] = []
    waiting: list[Path] = []
    dedupe_at = _next_dedupe(run)
    while fetching or extracting:
        stagehand.wait()
        stagehand.collect(fetching)
        round_.harvest.parts += itertools.chain(*stagehand.collect(extracting))
        waiting += round_.new_answers()
        # Each task costs Prefect's server time, so a free parser takes a whole share of what waits.
        while waiting and len(extracting) < crew.size:
            share = [waiting.pop(0) for _ in range(math.ceil(len(waiting) / (crew.size + 1)))]
            extracting.append(
                stagehand.submit(extract_links, crew=crew, extract=run.extract, answers=share, depth=depth)
            )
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
