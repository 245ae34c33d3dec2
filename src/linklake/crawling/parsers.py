"""The flow's side of the parsers: the answers files that wait for one."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from linklake.crawling.extraction import Part
from linklake.workers.pool import Executor, in_background

POLL = 0.02


class Parsers:
    """`extract` turns a file into a part, and `receive` gets both."""

    def __init__(
        self,
        pool: Executor,
        extract: Callable[[Executor, Path], Part],
        receive: Callable[[Path, Part], None],
    ) -> None:
        self.pool, self.extract, self.receive = pool, extract, receive
        self.backlog: set[Path] = set()  # waiting or being parsed
        self._waiting: deque[Path] = deque()
        self._jobs: dict[Path, Future[Part]] = {}
        self._wake = threading.Event()

    def add(self, file: Path) -> None:
        self.backlog.add(file)
        self._waiting.append(file)
        self._wake.set()

    def run(self, until: threading.Event) -> None:
        """Keep the parsers busy. If one dies, this raises, and the next call gives its file to another."""
        while not until.is_set():
            self._wake.clear()
            for file in [file for file, job in self._jobs.items() if job.done()]:
                if error := (job := self._jobs.pop(file)).exception():
                    self._waiting.appendleft(file)
                    raise error
                self.receive(file, job.result())
                self.backlog.remove(file)
            while self._waiting and len(self._jobs) < self.pool.size:
                file = self._waiting.popleft()
                self._jobs[file] = in_background(self.extract, self.pool, file)
                self._jobs[file].add_done_callback(lambda _: self._wake.set())
            self._wake.wait(POLL)
