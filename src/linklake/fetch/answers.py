"""An answers file: pages as they came and a record of each request, on their way from a fetcher to a parser."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from linklake.fetch.http import Reply
from linklake.frontier.request import CrawlRequest

KEPT = (
    "fetched_at",
    "elapsed_ms",
    "status",
    "headers",
    "truncated",
    "error",
    "attempts",
    "rendered",
    "status_with_cookies",
    "reused",
    "missing_page",
)  # no cookies


class RequestRecord(NamedTuple):
    """A row of `requests`."""

    url: str
    host: str
    purpose: str
    started_at: int  # microseconds
    elapsed_ms: float
    status: int | None
    pause: float


class Answers(NamedTuple):
    pages: list[tuple[CrawlRequest, Reply]]
    requests: list[RequestRecord]


def answers_folder(work_folder: Path) -> Path:
    """Where committed files wait for a parser. Each is deleted once its rows are in the lake."""
    return work_folder / "answers"


def count_waiting(work_folder: Path) -> int:
    return sum(name.endswith(".answers") for name in os.listdir(answers_folder(work_folder)))  # noqa: PTH208 - polled often


def write_page(file: IO[bytes], request: CrawlRequest, reply: Reply) -> int:
    """A line of JSON, then the body."""
    size = None if reply.body is None else len(reply.body)
    head = json.dumps(
        [request._asdict(), {name: getattr(reply, name) for name in KEPT}, size, zlib.crc32(reply.body or b"")]
    )
    return file.write(head.encode() + b"\n") + file.write(reply.body or b"")


def write_request(file: IO[bytes], record: RequestRecord) -> int:
    return file.write(json.dumps({"request": record}).encode() + b"\n")


def read_answers(path: Path) -> Answers:
    """As far as the file is whole. What a power cut has cost is requested again."""
    answers = Answers([], [])
    with path.open("rb") as file, suppress(ValueError):
        while line := file.readline():
            if isinstance(entry := json.loads(line), dict):
                answers.requests.append(RequestRecord(*entry["request"]))
            else:
                request, fields, size, *checksum = entry  # format 1 has none
                reply = Reply(**fields, body=None if size is None else file.read(size))
                if len(reply.body or b"") != (size or 0) or checksum not in ([], [zlib.crc32(reply.body or b"")]):
                    break
                answers.pages.append((CrawlRequest.from_json(request), reply))
    return answers
