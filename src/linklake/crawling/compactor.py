"""Compacts a crawl's live files beside the fetching."""

from concurrent.futures import Future

from linklake.frontier.store import Frontier
from linklake.lake.compaction import Compaction, commit_compaction, plan_compactions, write_compaction
from linklake.workers.pool import Executor, WorkerDied, in_background


class Compactor:
    def __init__(self, frontier: Frontier, pool: Executor) -> None:
        self.frontier, self.lake, self.pool = frontier, frontier.lake, pool
        self.unrecorded: set[str] = set()  # parts that are stored, but that the frontier does not know yet
        self._jobs: list[tuple[Compaction, Future[None]]] = []

    def step(self) -> None:
        if all(job.done() for _, job in self._jobs):
            self.finish()
            planned = list(plan_compactions(self.lake, self.frontier.crawl_id, self.unrecorded))
            self._jobs = [(plan, in_background(self.pool.run, write_compaction, self.lake, plan)) for plan in planned]

    def finish(self) -> None:
        while self._jobs:
            compaction, job = self._jobs.pop()
            error, named = job.exception(), {path.name for path in self.lake.live_parts(compaction.tables[-1])}
            if isinstance(error, WorkerDied) or not named.issuperset(compaction.names):  # the next step plans anew
                self.lake.storage.delete(self.lake.live / table / compaction.new_name for table in compaction.tables)
            else:
                job.result()
                commit_compaction(self.lake, compaction)
                if "pages" in compaction.tables:
                    self.frontier.rename_parts(compaction.names, compaction.new_name)
