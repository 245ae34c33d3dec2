"""The extract stage's work: answers files become parts of the lake, and small parts become large ones."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from linklake.crawling.loop.messages import Compact, Compacted, Event, Failed, Parse, Parsed
from linklake.crawling.rows.extraction import Part, extract
from linklake.crawling.session import Session
from linklake.fetch.answers import answers_folder
from linklake.lake.compaction import write_compaction
from linklake.settings import Settings
from linklake.workers.pool import in_background
from linklake.workers.queues import TimedQueue

Job = Parse | Compact


class Parsing:
    def __init__(self, session: Session, crawl_id: int, settings: Settings) -> None:
        self.session, self.lake, self.crawl_id = session, session.lake, crawl_id
        self._extract = partial(extract, lake=self.lake, crawl_id=crawl_id, settings=settings)
        # Each job comes twice: to be started, and with its outcome. None ends a level.
        self.queue: SimpleQueue[tuple[Job, Future[Any] | None] | None] = SimpleQueue()

    def take_leftovers(self) -> Iterator[Parsed]:
        """Store what an earlier run fetched but did not get to parse."""
        for file in sorted(answers_folder(self.lake.work_folder(self.crawl_id)).glob("*.answers")):
            if not self.lake.manifest.part(self.lake.live_part("pages", self.crawl_id, file.stem).name):
                yield self.commit(file, self._extract(self.session.pools.parsers, file))
            file.unlink(missing_ok=True)

    def run(self, inbox: TimedQueue[Event]) -> BaseException | None:
        """Until the level ends, or a job fails. Returns why it did."""
        for job, outcome in iter(self.queue.get, None):
            if not outcome:
                in_background(self.work, job).add_done_callback(partial(self._put_outcome, job))
            elif error := outcome.exception():
                inbox.put(Failed(job))
                return error
            else:
                inbox.put(self.commit(job.file, outcome.result()) if isinstance(job, Parse) else Compacted(*job))
        return None

    def work(self, job: Job) -> Part | None:
        if isinstance(job, Parse):
            return self._extract(self.session.parsers, job.file)
        has_the_parts = self.session.parsers if self.lake.storage.is_shared_disk else self.session.pools.parsers
        return has_the_parts.run(write_compaction, self.lake, job.compaction)

    def _put_outcome(self, job: Job, outcome: Future[Any]) -> None:
        self.queue.put((job, outcome))

    def commit(self, file: Path, part: Part) -> Parsed:
        self.lake.manifest.update(add=part.files)
        file.unlink()
        return Parsed(part.files[-1].name, part.pages)
