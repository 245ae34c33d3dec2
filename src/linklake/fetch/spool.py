"""The folder through which the flow and one fetcher talk: numbered batches one way, numbered checkpoints the other.

The fetcher appends replies to an answers file, and commits it with a checkpoint; without one it does not count.
Renaming the folder shuts the fetcher out in one step, even if it is still running on some machine.
"""

import json
import os
import pickle
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from linklake.fetch.answers import RequestRecord, write_page, write_request
from linklake.fetch.batch import Batch
from linklake.fetch.hosts import HostState
from linklake.fetch.http import Reply
from linklake.fetch.peers import Question, Verdict
from linklake.fetch.robots import Robots
from linklake.frontier.request import CrawlRequest
from linklake.lake.layout import new_name
from linklake.lake.storage import atomic, write_text

CHECKPOINT = ".receipt"  # as format 1 names it
STOP, HOLD, CONFIRMED = "stop", "hold", "confirmed"
CONFIRMED_SECONDS = 5.0  # for which a fetcher in a copy of the spool goes on without a word from the flow


class Superseded(Exception):
    """The spool belongs to another attempt."""


@dataclass
class Checkpoint:
    answers: str | None = None  # the file's name
    fetched: list[str] = field(default_factory=list)
    errors: int = 0
    skips: list[tuple[str, str, str]] = field(default_factory=list)  # url, reason, detail
    hosts: dict[str, HostState] = field(default_factory=dict)
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin: those that involve another fetcher
    unknown_hosts: list[str] = field(default_factory=list)  # whose state the fetcher waits for
    has_heard: bool = False  # whether any request got an answer
    network_is_down: bool = False  # for longer than --patience
    question: Question | None = None  # for the other fetchers
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # on theirs

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Checkpoint":
        hosts = {host: HostState.from_json(state) for host, state in data["hosts"].items()}
        robots = {origin: Robots(**fields) for origin, fields in data.get("robots", {}).items()}
        question = Question(*data["question"]) if data.get("question") else None
        verdicts = {int(number): verdict for number, verdict in data.get("verdicts", {}).items()}
        read = {"hosts": hosts, "robots": robots, "question": question, "verdicts": verdicts}
        return cls(**data | read)  # type: ignore[arg-type]


class Spool:
    """The flow's end."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.batches = folder, 0
        self._is_held = False

    @classmethod
    def create(cls, work_folder: Path) -> "Spool":
        (folder := work_folder / _spool_name()).mkdir(parents=True)
        return cls(folder)

    @classmethod
    def left_in(cls, work_folder: Path) -> list["Spool"]:
        return [cls(folder) for folder in sorted(work_folder.glob("batch-*"))]

    def send(self, batch: Batch) -> None:
        with atomic(self.folder / f"{self.batches}.batch") as temporary:
            temporary.write_bytes(pickle.dumps(batch))
        self.batches += 1

    def stop(self) -> None:
        self._set(STOP, True)

    def hold(self, held: bool) -> None:
        """While it is held, the fetcher starts no request."""
        if held != self._is_held:
            self._is_held = held
            self._set(HOLD, held)

    def revoke(self) -> None:
        self.folder = self.folder.rename(self.folder.with_name(_spool_name()))

    def checkpoints(self) -> Iterator[tuple[Checkpoint, float]]:
        """Each with the time when it was written. It is deleted once the caller has dealt with it."""
        for path in self._numbered(CHECKPOINT):
            try:
                data = json.loads(path.read_bytes())
            except ValueError:  # cut short by a power failure, so its URLs are requested again
                continue
            yield Checkpoint.from_json(data), path.stat().st_mtime
            path.unlink()

    # The rest keeps a copy on another machine in step.

    def waiting_batches(self) -> list[Path]:
        return self._numbered(".batch")

    def committed_files(self) -> list[Path]:
        """Each checkpoint, after its answers."""
        files: list[Path] = []
        for path in self._numbered(CHECKPOINT):
            answers = json.loads(path.read_bytes())["answers"]
            files += [self.folder / answers, path] if answers else [path]
        return files

    def signals(self) -> dict[str, bool]:
        return {name: (self.folder / name).exists() for name in (STOP, HOLD)}

    def set_signals(self, signals: dict[str, bool]) -> None:
        self._set(HOLD, signals[HOLD])
        if signals[STOP]:
            self.stop()

    def confirm(self, moment: float) -> None:
        """From now on the fetcher is held, except for a few seconds after a moment that was confirmed."""
        with atomic(self.folder / CONFIRMED) as temporary:
            temporary.write_text(repr(moment))

    def _set(self, signal: str, is_on: bool) -> None:
        if is_on:
            (self.folder / signal).touch()
        else:
            (self.folder / signal).unlink(missing_ok=True)

    def _numbered(self, suffix: str) -> list[Path]:
        names = (name for name in os.listdir(self.folder) if name.endswith(suffix))  # noqa: PTH208 - polled often
        return sorted((self.folder / name for name in names), key=lambda path: int(path.stem))


class SpoolWriter:
    """The fetcher's end."""

    def __init__(self, folder: Path) -> None:
        try:
            (folder / "claimed").touch(exist_ok=False)  # Dask runs a lost task again, though it may be alive
        except (FileExistsError, FileNotFoundError):
            raise Superseded(folder) from None
        self.folder, self.checkpoint, self.size = folder, Checkpoint(), 0
        self.since: float | None = None  # when the oldest thing that is not committed was added
        self._file: IO[bytes] | None = None
        self._batches = self._checkpoints = 0
        self._is_copy = (folder / CONFIRMED).exists()

    def new_batches(self) -> Iterator[Batch]:
        while (path := self.folder / f"{self._batches}.batch").exists():
            yield pickle.loads(path.read_bytes())
            path.unlink()
            self._batches += 1

    def is_stopped(self) -> bool:
        if not self.folder.exists():
            raise Superseded(self.folder)
        return (self.folder / STOP).exists()

    def is_held(self) -> bool:
        if self._is_copy and time.time() - float((self.folder / CONFIRMED).read_text()) > CONFIRMED_SECONDS:
            return True
        return (self.folder / HOLD).exists()

    def add_page(self, request: CrawlRequest, reply: Reply) -> None:
        self.size += write_page(self._answers(), request, reply)
        self.checkpoint.fetched.append(request.url)
        self.checkpoint.errors += (reply.status or 500) >= 400

    def add_request(self, record: RequestRecord) -> None:
        self.checkpoint.has_heard |= record.status not in (None, 502, 504)
        self.size += write_request(self._answers(), record)

    def add_skip(self, url: str, reason: str, detail: str) -> None:
        self.since = self.since or time.monotonic()
        self.checkpoint.skips.append((url, reason, detail))

    def commit(self, hosts: dict[str, HostState], robots: dict[str, Robots]) -> None:
        self.close()
        fields = vars(self.checkpoint) | {"hosts": hosts, "robots": robots}
        write_text(self.folder / f"{self._checkpoints}{CHECKPOINT}", json.dumps(fields, default=asdict))
        self._checkpoints += 1
        self.checkpoint, self.size, self.since = Checkpoint(), 0, None

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _answers(self) -> IO[bytes]:
        self.since = self.since or time.monotonic()
        if self._file is None:
            self.checkpoint.answers = f"{new_name()}.answers"
            self._file = (self.folder / self.checkpoint.answers).open("wb")
        return self._file


def _spool_name() -> str:
    return f"batch-{new_name()}"
