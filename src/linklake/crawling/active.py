"""One crawl while a session works on it: its row, its frontier and its progress."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from linklake.crawling.extraction import extract
from linklake.crawling.progress import Progress
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec
from linklake.frontier.history import History
from linklake.frontier.planning import Planner
from linklake.frontier.store import Frontier
from linklake.lake import crawls
from linklake.lake.crawls import CrawlRecord

# A change in these makes the URLs that were checked before worth checking again.
LIMITS = ("max_depth", "max_pages", "max_pages_per_host", "max_good_pages", "traps", "allow_list", "block_list")


class ActiveCrawl:
    def __init__(self, session: Session, spec: CrawlSpec, unfinished: CrawlRecord | None) -> None:
        self.session, self.spec, self.lake, self.settings = session, spec, session.lake, spec.settings
        stored = json.dumps(spec.stored_settings)
        self.record = unfinished or CrawlRecord(crawls.next_id(self.lake), spec.kind, spec.seeds, stored)
        self.crawl_id, self.resumed = self.record.crawl_id, unfinished is not None
        before, self.record.settings = self.record.stored_settings, stored
        self.limits_changed = any(before.get(name) != spec.stored_settings.get(name) for name in LIMITS)
        self.limits_changed |= bool(spec.settings.allow_list or spec.settings.block_list)  # they may have been edited
        self.record.save(self.lake, "running")
        self.frontier = Frontier(self.lake, self.crawl_id, spec.rules(), session.hosts.sitemaps)
        self.planner, self.history = Planner(self.frontier), History(self.frontier)
        self.progress = Progress()
        self._files_state = -1, 0.0  # the frontier's revision at the last update, and the earliest next one
        self.extract = partial(extract, lake=self.lake, crawl_id=self.crawl_id, settings=self.settings)

    def next_level(self) -> int | None:
        """The depth to work on; None when nothing is pending or the time is up."""
        depth = self.planner.next_level()
        return None if self.session.time_is_up else depth

    def update_files(self, at_once: bool = False) -> list[str]:
        """Keep the output files current, at a small share of the time. Returns their lines for the log."""
        started, (revision, due) = time.monotonic(), self._files_state
        if not self.spec.files or not (at_once or (revision != self.frontier.revision and started > due)):
            return []
        updates = self.spec.files.update(self.frontier)
        self._files_state = self.frontier.revision, time.monotonic() + max(0.5, 10 * (time.monotonic() - started))
        return updates

    def recount(self, afresh: bool = False) -> int:
        """Bring the progress up to date with the frontier, which may not have recorded the last pages yet."""
        fetched, pending = self.frontier.counts()
        self.progress.done = fetched if afresh else max(fetched, self.progress.done)
        self.progress.queued = fetched + pending - self.progress.done
        return int(self.progress.queued)


@contextmanager
def open_crawl(session: Session, spec: CrawlSpec, unfinished: CrawlRecord | None) -> Iterator[ActiveCrawl]:
    crawl = ActiveCrawl(session, spec, unfinished)
    try:
        yield crawl
    except BaseException:
        if crawl.record.state == "running":
            with suppress(OSError):  # the disk may be full; "running" resumes just as well
                crawl.record.save(crawl.lake, "paused", "interrupted")
        raise
    finally:
        crawl.frontier.close()
