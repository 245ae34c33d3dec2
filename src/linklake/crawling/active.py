"""One crawl while a session works on it: its row, its frontier, its dispatcher and its progress."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from linklake.crawling.dispatcher import Dispatcher
from linklake.crawling.progress import Progress
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec
from linklake.crawling.spellings import STORED_SPELLINGS, OldSpellings
from linklake.frontier.history import History, private_headers
from linklake.frontier.store import Frontier
from linklake.lake import crawls
from linklake.lake.crawls import CrawlRecord
from linklake.lake.publishing import sweep

# A change in these makes the URLs that were checked before worth checking again.
LIMITS = ("max_depth", "max_pages", "max_pages_per_host", "max_good_pages", "traps", "allow_list", "block_list")
UNCHECKED = "limits_unchecked"  # in the stored settings until that is done, in case the run ends first
ONE_SPELLING = "upper_case_escapes"  # in the stored settings of a crawl that version 0.1 did not begin


class ActiveCrawl:
    def __init__(self, session: Session, spec: CrawlSpec, unfinished: CrawlRecord | None) -> None:
        self.session, self.spec, self.lake, self.settings = session, spec, session.lake, spec.settings
        self.record = unfinished or CrawlRecord(crawls.next_id(self.lake), spec.kind, spec.seeds, "{}")
        if spec.seed_rows:  # on a resume too, since bad rows may have been taken out
            self.record.seed_inputs, self.record.seed_urls = map(list, zip(*spec.seed_rows, strict=True))
        self.crawl_id, self.resumed = self.record.crawl_id, unfinished is not None
        new_limits = self._new_limits() if self.resumed else []
        has_one_spelling = not self.resumed or self.record.stored_settings.get(ONE_SPELLING)
        self._marks = {ONE_SPELLING: True} if has_one_spelling else {}
        self._save_settings({UNCHECKED: new_limits} if new_limits else {})
        rules = replace(spec.rules(), logged_in=bool(session.credentials.header_names))
        self.frontier = Frontier(self.lake, self.crawl_id, rules, session.hosts.sitemaps, new_limits)
        if new_limits:
            self._save_settings({})
        if not has_one_spelling:
            spellings = self.frontier.catalog.execute(STORED_SPELLINGS, [self.crawl_id]).fetchall()
            OldSpellings.save(self.lake, self.crawl_id, dict(spellings))
        self.lake.storage.flush()  # so that a run after a kill knows of this one's requests
        self.progress = Progress(self.settings.max_pages)
        self.dispatcher = Dispatcher(session, self.frontier, History(self.frontier, self.record), self.progress)
        self._files_due = 0.0

    def update_files(self, at_once: bool = False) -> list[str]:
        """Keep the output files current, at a small share of the time. Returns their lines for the log."""
        if not self.spec.files or not (at_once or time.monotonic() > self._files_due):
            return []
        started, lines = time.monotonic(), self.spec.files.update(self.frontier)
        self._files_due = time.monotonic() + max(0.5, 10 * (time.monotonic() - started))
        return lines

    def abort(self, level_over: threading.Event) -> None:
        """End the level's tasks, and give the fetchers a moment to commit what they have for the next run."""
        level_over.set()
        self.frontier.interrupt()
        with suppress(OSError):
            self.dispatcher.fetchers.stop()
            time.sleep(0.3)

    def _new_limits(self) -> list[str]:
        before, now = self.record.stored_settings, self.spec.stored_settings
        changed = [
            name for name in LIMITS if before.get(name) != now.get(name) or (name.endswith("_list") and now[name])
        ]
        return sorted({*changed, *before.get(UNCHECKED, ())})  # a list may have been edited

    def _save_settings(self, marks: dict[str, list[str]]) -> None:
        stored = self.spec.stored_settings
        headers = private_headers(self.record.stored_settings, stored, self.session.credentials.header_names)
        self.record.settings = json.dumps(stored | headers | self._marks | marks)
        self.record.save(self.lake, "running")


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
    else:
        if crawl.record.state == "paused":
            crawl.frontier.keep()
    finally:
        crawl.frontier.close()
    sweep(crawl.lake)
