"""A batch's folder, through which a fetcher passes on what it got.

The fetcher appends replies to an answers file, and every few seconds commits it with a numbered checkpoint.
Answers without a checkpoint do not count. An answers file is deleted once its rows are in the lake.
"""

import itertools
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from linklake.fetch.hosts import HostState
from linklake.fetch.http import Reply
from linklake.lake.layout import write_text

KEPT = ("fetched_at", "elapsed_ms", "status", "headers", "truncated", "error", "attempts", "rendered")


class Superseded(Exception):
    """A rerun has taken the batch over."""


@dataclass
class Checkpoint:
    answers: str | None = None  # the file's name
    fetched: list[str] = field(default_factory=list)
    errors: int = 0
    skips: list[tuple[str, str, str]] = field(default_factory=list)  # url, reason, detail
    hosts: dict[str, HostState] = field(default_factory=dict)


def write_answer(file: IO[bytes], request: tuple[Any, ...], reply: Reply) -> int:
    """A line of JSON, then the body. Cookies are left out."""
    size = None if reply.body is None else len(reply.body)
    head = json.dumps([request, {name: getattr(reply, name) for name in KEPT}, size])
    return file.write(head.encode() + b"\n") + file.write(reply.body or b"")


def read_answers(path: Path) -> Iterator[tuple[list[Any], Reply]]:
    with path.open("rb") as file:
        while line := file.readline():
            request, fields, size = json.loads(line)
            yield request, Reply(**fields, body=None if size is None else file.read(size))


def part_name(answers: Path) -> str:
    """The name of the live parts that an answers file becomes."""
    return answers.stem


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan = folder / "plan.pickle"
        self.stop = folder / "stop"

    def checkpoint_path(self, number: int) -> Path:
        return self.folder / f"{number}.receipt"  # as format 1 names it

    def checkpoints(self, start: int = 0) -> Iterator[Checkpoint]:
        for number in itertools.count(start):
            try:
                data = json.loads(self.checkpoint_path(number).read_bytes())
            except FileNotFoundError:
                return
            hosts = {host: HostState.from_json(state) for host, state in data.pop("hosts").items()}
            yield Checkpoint(**data, hosts=hosts)

    def backlog(self) -> int:
        return sum(1 for _ in self.folder.glob("*.answers"))


class SpoolWriter:
    def __init__(self, spool: Spool, number: int) -> None:
        self.spool, self.number = spool, number
        self.checkpoint, self.size, self.since = Checkpoint(), 0, time.monotonic()
        self._file: IO[bytes] | None = None

    def add(self, request: tuple[Any, ...], reply: Reply) -> None:
        if self._file is None:
            self.checkpoint.answers = f"{time.time_ns():x}{os.urandom(3).hex()}.answers"
            self._file = (self.spool.folder / self.checkpoint.answers).open("wb")
        self.size += write_answer(self._file, request, reply)
        self.checkpoint.fetched.append(request[0])
        self.checkpoint.errors += (reply.status or 500) >= 400

    def check(self) -> None:
        """Whoever takes a batch over writes the next checkpoint, or moves the folder."""
        if self.spool.checkpoint_path(self.number).exists() or not self.spool.folder.exists():
            raise Superseded(self.spool.folder)

    def commit(self, hosts: dict[str, HostState]) -> None:
        self.close()
        self.check()
        fields = vars(self.checkpoint) | {"hosts": hosts}
        write_text(self.spool.checkpoint_path(self.number), json.dumps(fields, default=asdict))
        self.number += 1
        self.checkpoint, self.size, self.since = Checkpoint(), 0, time.monotonic()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
