"""One crawl while a shift works on it: its row, its frontier and its progress."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from linklake.frontier.history import History
from linklake.frontier.planning import Planner
from linklake.frontier.store import Frontier
from linklake.lake import crawls
from linklake.lake.crawls import Crawl
from linklake.work.extraction import extract
from linklake.work.job import Job
from linklake.work.progress import Progress
from linklake.work.shift import Shift

# A change in these makes the URLs that were judged earlier worth judging again.
LIMITS = ("max_depth", "max_pages", "max_pages_per_host", "max_good_pages", "traps", "allow_list", "block_list")


class Run:
    def __init__(self, shift: Shift, job: Job, earlier: Crawl | None) -> None:
        self.shift, self.job, self.lake, self.settings = shift, job, shift.lake, job.settings
        stored = json.dumps(job.setting)
        self.crawl = earlier or Crawl(crawls.next_id(self.lake), job.kind, job.seeds, stored)
        self.crawl_id, self.resumed = self.crawl.crawl_id, earlier is not None
        before, self.crawl.settings = self.crawl.setting, stored
        self.limits_changed = any(before.get(name) != job.setting.get(name) for name in LIMITS)
        self.limits_changed |= bool(job.settings.allow_list or job.settings.block_list)  # they may have been edited
        self.crawl.record(self.lake, "running")
        self.frontier = Frontier(self.lake, self.crawl_id, job.rules(), shift.hosts)
        self.planner, self.history = Planner(self.frontier), History(self.frontier)
        self.progress = Progress()
        self._outlet_state = -1, 0.0  # the frontier's revision at the last update, and the earliest next one
        self.extract = partial(extract, lake=self.lake, crawl_id=self.crawl_id, settings=self.settings)

    def next_level(self) -> int | None:
        """The depth to work on; None when nothing is pending or the time is up."""
        depth = self.planner.next_level()
        return None if self.shift.time_is_up else depth

    def update_outlet(self, at_once: bool = False) -> list[str]:
        """Keep the job's files current, at a small share of the time. Returns their news."""
        started, (revision, due) = time.monotonic(), self._outlet_state
        if not self.job.outlet or not (at_once or (revision != self.frontier.revision and started > due)):
            return []
        news = self.job.outlet.update(self.frontier)
        self._outlet_state = self.frontier.revision, time.monotonic() + max(0.5, 10 * (time.monotonic() - started))
        return news

    def recount(self, afresh: bool = False) -> int:
        """Bring the progress up to date with the frontier, which may not have heard of the last pages yet."""
        counts = "select count(*) filter (state = 'fetched'), count(*) filter (state = 'pending') from frontier"
        fetched, pending = self.frontier.db.execute(counts).fetchall()[0]
        self.progress.done = fetched if afresh else max(fetched, self.progress.done)
        self.progress.queued = fetched + pending - self.progress.done
        return int(self.progress.queued)


@contextmanager
def open_run(shift: Shift, job: Job, earlier: Crawl | None) -> Iterator[Run]:
    run = Run(shift, job, earlier)
    try:
        yield run
    except BaseException:
        if run.crawl.state == "running":
            with suppress(OSError):  # the disk may be full; "running" resumes just as well
                run.crawl.record(run.lake, "paused", "interrupted")
        raise
    finally:
        run.frontier.close()
