"""A round, seen from the flow: batches that run side by side, and what their fetchers report."""

import os
import pickle
import shutil
import time
from pathlib import Path

from linklake.frontier.dedupe import Harvest
from linklake.frontier.ticket import Ticket
from linklake.lake.spool import Spool
from linklake.web.hosts import HostState
from linklake.work.batch import Batch, by_host, deal
from linklake.work.run import Run

ONE_FETCHER_RATE = 200  # below this --rate, one batch can use all of it, and never bursts


class Round:
    def __init__(self, run: Run, spools: list[Spool]) -> None:
        self.run, self.spools = run, spools
        self.harvest = Harvest()
        self._read = dict.fromkeys(spools, 0)

    @classmethod
    def of(cls, run: Run, tickets: list[Ticket], most_batches: int) -> "Round":
        spools = []
        for batch in _batches(run, run.history.annotate(tickets), most_batches):
            spools.append(spool := Spool(_new_folder(run)))
            spool.folder.mkdir()
            spool.plan.write_bytes(pickle.dumps(batch))
        return cls(run, spools)

    @classmethod
    def left_over(cls, run: Run) -> "Round":
        """The batches of a run that died. Moving them shuts out a fetcher that is still alive on a cluster."""
        folders = sorted(run.lake.workroom(run.crawl_id).glob("batch-*"))
        return cls(run, [Spool(folder.rename(_new_folder(run))) for folder in folders])

    def new_answers(self, aged: bool = False) -> list[Path]:
        """Read the receipts that are new. Their waits count from now or, if `aged`, from when they were written."""
        run, files = self.run, []
        for spool in self.spools:
            for receipt in spool.receipts(self._read[spool]):
                at = spool.receipt_path(self._read[spool]).stat().st_mtime if aged else time.time()
                run.shift.hosts.learn(receipt.hosts, run.settings.delay, at)
                self._read[spool] += 1
                self.harvest.skips += receipt.skips
                run.progress.advance(len(receipt.fetched), len(receipt.skips), receipt.errors)
                if receipt.answers and (spool.folder / receipt.answers).exists():
                    files.append(spool.folder / receipt.answers)
        return files

    def keep_time(self) -> None:
        if any(self._read.values()):
            self.run.shift.start_clock()
        if self.run.shift.time_is_up:
            self.stop()

    def take_harvest(self) -> Harvest:
        harvest, self.harvest = self.harvest, Harvest()
        return harvest

    def stop(self) -> None:
        for spool in self.spools:
            spool.stop.touch()

    def clear(self) -> None:
        for spool in self.spools:
            shutil.rmtree(spool.folder, ignore_errors=True)


def _new_folder(run: Run) -> Path:
    return run.lake.workroom(run.crawl_id) / f"batch-{time.time_ns()}-{os.urandom(2).hex()}"


def _batches(run: Run, tickets: list[Ticket], most: int) -> list[Batch]:
    shift, settings, queues = run.shift, run.settings, by_host(tickets)
    known = shift.hosts.brief(queues)
    # A browser, and a robots.txt that redirects to another host, may need any host. One batch then owns them all.
    sole = settings.render or any(robots.detour for state in known.values() for robots in state.robots.values())
    slow = settings.rate is not None and settings.rate <= ONE_FETCHER_RATE
    hands = deal(queues, 1 if sole or slow else min(most, settings.threads))
    hosts: list[dict[str, HostState]] = [{host: known[host] for host in hand if host in known} for hand in hands]
    return [
        Batch(
            queues=hand,
            hosts=shift.hosts.brief(shift.hosts.states) if sole else states,
            rules=run.frontier.rules,
            sole=sole,
            threads=settings.threads // len(hands),
            rate=settings.rate and settings.rate * sum(map(len, hand.values())) / len(tickets),
            unseen_for=shift.unseen_for,
            trusted=shift.trusted,
            guarded=shift.guarded,
            read_ahead=run.lake.workroom(run.crawl_id) / "read-ahead",
            shift_id=shift.id,
        )
        for hand, states in zip(hands, hosts, strict=True)
    ]
