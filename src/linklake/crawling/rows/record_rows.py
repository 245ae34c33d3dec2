"""From an answers file's records to their rows of `requests` and `site_files`."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from linklake.fetch.answers import FileRecord, Record, RequestRecord
from linklake.fetch.http.peer import Peer
from linklake.fetch.packing import unpack
from linklake.fetch.robots import agents
from linklake.lake import parquet
from linklake.lake.schema import REQUESTS, SITE_FILES, Table
from linklake.urls.normalize import host_of


def record_tables(records: Sequence[Record], crawl_id: int) -> dict[Table, pa.Table]:
    own = {"crawl_id": crawl_id}
    requests = [
        own | each._asdict() | Peer(*each.peer)._asdict() for each in records if isinstance(each, RequestRecord)
    ]
    files = [own | _file_row(each) for each in records if isinstance(each, FileRecord)]
    tables = {REQUESTS: parquet.from_rows(REQUESTS, requests)}
    return tables | ({SITE_FILES: parquet.from_rows(SITE_FILES, files)} if files else {})


def _file_row(file: FileRecord) -> dict[str, Any]:
    body = unpack(file.packed) if file.packed else b""
    row = file._asdict() | {
        "host": host_of(f"{file.site}/"),
        "fetched_at": round(file.fetched_at * 1e6),
        "text": body.decode("utf-8-sig", "replace") if file.packed else None,
    }
    if file.name == "robots.txt":
        row["agents"], row["named_agents"] = (agents.UNKNOWN, []) if file.found is None else agents.agent_access(body)
    return row
