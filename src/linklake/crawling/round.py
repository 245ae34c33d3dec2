"""A round, seen from the flow: batches that run side by side, and what their fetchers report."""

import os
import pickle
import shutil
import time
from pathlib import Path

from linklake.crawling.active import ActiveCrawl
from linklake.fetch.batch import Batch, assign_hosts, by_host
from linklake.fetch.hosts import HostState
from linklake.fetch.spool import Spool
from linklake.frontier.dedupe import FetchResults
from linklake.frontier.request import CrawlRequest

ONE_FETCHER_RATE = 200  # below this --rate, one batch can use all of it, and never bursts


class Round:
    def __init__(self, crawl: ActiveCrawl, spools: list[Spool]) -> None:
        self.crawl, self.spools = crawl, spools
        self.results = FetchResults()
        self._read = dict.fromkeys(spools, 0)

    @classmethod
    def of(cls, crawl: ActiveCrawl, requests: list[CrawlRequest], most_batches: int) -> "Round":
        spools = []
        for batch in _batches(crawl, crawl.history.annotate(requests), most_batches):
            spools.append(spool := Spool(_new_folder(crawl)))
            spool.folder.mkdir()
            spool.plan.write_bytes(pickle.dumps(batch))
        return cls(crawl, spools)

    @classmethod
    def left_over(cls, crawl: ActiveCrawl) -> "Round":
        """The batches of a run that died. Moving them shuts out a fetcher that is still alive on a cluster."""
        folders = sorted(crawl.lake.work_folder(crawl.crawl_id).glob("batch-*"))
        return cls(crawl, [Spool(folder.rename(_new_folder(crawl))) for folder in folders])

    def new_answers(self, aged: bool = False) -> list[Path]:
        """Read the checkpoints that are new. Their waits count from now or, if `aged`, from when they were written."""
        crawl, files = self.crawl, []
        for spool in self.spools:
            for checkpoint in spool.checkpoints(self._read[spool]):
                at = spool.checkpoint_path(self._read[spool]).stat().st_mtime if aged else time.time()
                crawl.session.hosts.update(checkpoint.hosts, crawl.settings.delay, at)
                self._read[spool] += 1
                self.results.skips += checkpoint.skips
                crawl.progress.advance(len(checkpoint.fetched), len(checkpoint.skips), checkpoint.errors)
                if checkpoint.answers and (spool.folder / checkpoint.answers).exists():
                    files.append(spool.folder / checkpoint.answers)
        return files

    def keep_time(self) -> None:
        if any(self._read.values()):
            self.crawl.session.start_clock()
        if self.crawl.session.time_is_up:
            self.stop()

    def take_results(self) -> FetchResults:
        results, self.results = self.results, FetchResults()
        return results

    def stop(self) -> None:
        for spool in self.spools:
            spool.stop.touch()

    def clear(self) -> None:
        for spool in self.spools:
            shutil.rmtree(spool.folder, ignore_errors=True)


def _new_folder(crawl: ActiveCrawl) -> Path:
    return crawl.lake.work_folder(crawl.crawl_id) / f"batch-{time.time_ns()}-{os.urandom(2).hex()}"


def _batches(crawl: ActiveCrawl, requests: list[CrawlRequest], most: int) -> list[Batch]:
    session, settings, queues = crawl.session, crawl.settings, by_host(requests)
    known = session.hosts.current(queues)
    # A browser, and a robots.txt that redirects to another host, may need any host. One batch then owns them all.
    sole = settings.render or any(robots.detour for state in known.values() for robots in state.robots.values())
    slow = settings.rate is not None and settings.rate <= ONE_FETCHER_RATE
    shares = assign_hosts(queues, 1 if sole or slow else min(most, settings.threads))
    hosts: list[dict[str, HostState]] = [{host: known[host] for host in share if host in known} for share in shares]
    return [
        Batch(
            queues=share,
            hosts=session.hosts.current(session.hosts.states) if sole else states,
            rules=crawl.frontier.rules,
            sole=sole,
            threads=settings.threads // len(shares),
            rate=settings.rate and settings.rate * sum(map(len, share.values())) / len(requests),
            unseen_for=session.unseen_for,
            trusted=session.trusted,
            guarded=session.guarded,
            read_ahead=crawl.lake.work_folder(crawl.crawl_id) / "read-ahead",
            session_id=session.id,
        )
        for share, states in zip(shares, hosts, strict=True)
    ]
