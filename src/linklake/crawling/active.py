"""One crawl while a session works on it: its row, its frontier and its progress."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import duckdb

from linklake.crawling.loop.deduping import Deduping
from linklake.crawling.loop.parsing import Parsing
from linklake.crawling.loop.runner import CrawlLoop
from linklake.crawling.progress import Progress
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec
from linklake.frontier.history import History, private_headers
from linklake.frontier.store import Frontier
from linklake.lake import crawls
from linklake.lake.crawls import CrawlRecord
from linklake.lake.publishing import sweep
from linklake.urls.domains import domain_of
from linklake.urls.normalize import host_of
from linklake.urls.parameters import Parameters

# A change in these makes the URLs that were checked before worth checking again.
LIMITS = ("max_depth", "max_pages", "max_pages_per_host", "max_good_pages", "traps", "allow_list", "block_list")
UNCHECKED = "limits_unchecked"  # in the stored settings until that is done, in case the run ends first


class ActiveCrawl:
    def __init__(self, session: Session, spec: CrawlSpec, unfinished: CrawlRecord | None) -> None:
        self.session, self.spec, self.lake, self.settings = session, spec, session.lake, spec.settings
        self.record = unfinished or CrawlRecord(crawls.next_id(self.lake), spec.kind, spec.seeds, "{}")
        if spec.seed_rows:  # on a resume too, since bad rows may have been taken out
            self.record.seed_inputs, self.record.seed_urls, _ = map(list, zip(*spec.seed_rows, strict=True))
            parameters = Parameters.of(spec.settings)
            expected = [row.expected_end(parameters) for row in spec.seed_rows]
            self.record.seed_expected = expected if any(expected) else None
            self.record.seed_domains = [row.url and domain_of(host_of(row.url)) for row in spec.seed_rows]
        self.crawl_id, self.resumed = self.record.crawl_id, unfinished is not None
        new_limits = self._new_limits() if self.resumed else []
        self._save_settings({UNCHECKED: new_limits} if new_limits else {})
        rules = replace(spec.rules(), logged_in=bool(session.credentials.header_names))
        self.frontier = Frontier(self.lake, self.crawl_id, rules, session.hosts.sitemaps(), new_limits)
        if new_limits:
            self._save_settings({})
        self.lake.storage.flush()  # so that a run after a kill knows of this one's requests
        self.progress = Progress(self.settings.max_pages)
        self._files_due = 0.0

    def start(self) -> CrawlLoop:
        if not self.frontier.settled.revision:
            self.frontier.add_seeds(self.record.seeds, listing=self.spec.kind == "feed")
        parsing = Parsing(self.session, self.crawl_id, self.settings)
        for parsed in parsing.take_leftovers():
            self.frontier.record(parsed.pages, [parsed.part])
        self.progress.done = self.frontier.stored
        return CrawlLoop(
            self.session, parsing, Deduping(self.frontier, History(self.frontier, self.record)), self.progress
        )

    def update_files(self, at_once: bool = False) -> list[str]:
        """Keep the output files current, at a small share of the time. Returns their lines for the log."""
        if not self.spec.files or not (at_once or time.monotonic() > self._files_due):
            return []
        started, lines = time.monotonic(), self.spec.files.update(self.frontier)
        self._files_due = time.monotonic() + max(0.5, 10 * (time.monotonic() - started))
        return lines

    def _new_limits(self) -> list[str]:
        before, now = self.record.stored_settings, self.spec.stored_settings
        changed = [
            name for name in LIMITS if before.get(name) != now.get(name) or (name.endswith("_list") and now[name])
        ]
        return sorted({*changed, *before.get(UNCHECKED, ())})  # a list may have been edited

    def _save_settings(self, marks: dict[str, list[str]]) -> None:
        stored = self.spec.stored_settings
        headers = private_headers(self.record.stored_settings, stored, self.session.credentials.header_names)
        self.record.settings = json.dumps(stored | headers | marks)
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
            with suppress(OSError, duckdb.Error):  # the next run then has more of the logs to read
                crawl.frontier.checkpoint()
    finally:
        crawl.frontier.close()
    sweep(crawl.lake)
