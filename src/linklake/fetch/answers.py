"""An answers file: pages as they came and a record of each request and file, on their way to a parser."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from linklake.fetch.http.client import Reply
from linklake.fetch.http.peer import Peer
from linklake.frontier.request import CrawlRequest
from linklake.lake.storage import atomic

KEPT = (
    "fetched_at",
    "elapsed_ms",
    "status",
    "headers",
    "truncated",
    "error",
    "attempts",
    "rendered",
    "script_errors",
    "status_with_cookies",
    "reused",
    "missing_page",
    "site_opt_outs",
    "cookie_names",
)  # no cookie's value


class RequestRecord(NamedTuple):
    """A row of `requests`."""

    url: str
    host: str
    purpose: str
    started_at: int  # microseconds
    elapsed_ms: float
    status: int | None
    pause: float
    error: str | None = None
    peer: Peer = Peer()


class FileRecord(NamedTuple):
    """What becomes a row of `site_files`."""

    site: str
    name: str
    fetched_at: float
    status: int | None
    found: bool | None
    packed: str | None  # its bytes, by `pack`


Record = RequestRecord | FileRecord
RECORDS = {"request": RequestRecord, "file": FileRecord}


class Answers(NamedTuple):
    pages: list[tuple[CrawlRequest, Reply]]
    records: list[Record]


def answers_folder(work_folder: Path) -> Path:
    """Where the files wait for a parser. Each is deleted once its rows are in the lake."""
    return work_folder / "answers"


def write_answers(path: Path, answers: Answers) -> None:
    """A line of JSON for each record, and for each page, with its body after it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as temporary, temporary.open("wb") as file:
        for record in answers.records:
            kind = "file" if isinstance(record, FileRecord) else "request"
            file.write(json.dumps({kind: record}).encode() + b"\n")
        for request, reply in answers.pages:
            fields, body = {name: getattr(reply, name) for name in KEPT}, reply.body or b""
            head = [request._asdict(), fields, None if reply.body is None else len(body), zlib.crc32(body)]
            file.writelines([json.dumps(head).encode(), b"\n", body])


def read_answers(path: Path) -> Answers:
    """As far as the file is whole. What a power cut has cost is requested again."""
    answers = Answers([], [])
    with path.open("rb") as file, suppress(ValueError):
        while line := file.readline():
            if isinstance(entry := json.loads(line), dict):
                answers.records.extend(RECORDS[kind](*values) for kind, values in entry.items())
            else:
                request, fields, size, checksum = entry
                reply = Reply(**fields, body=None if size is None else file.read(size))
                if len(reply.body or b"") != (size or 0) or checksum != zlib.crc32(reply.body or b""):
                    break
                answers.pages.append((CrawlRequest.from_json(request), reply))
    return answers
