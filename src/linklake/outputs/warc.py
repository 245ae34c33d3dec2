"""A web archive (WARC 1.1), with a response record for each row of `pages` that has a status."""

import io
import re
from functools import partial
from http.client import responses
from pathlib import Path
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from linklake import __version__
from linklake.lake import memory
from linklake.lake.bodies import pages_with_bodies
from linklake.lake.catalog import Catalog

Page = dict[str, Any]

ANSWERS = """
    create or replace temp table _answers as
    select url, strftime(fetched_at, '%Y-%m-%dT%H:%M:%S.%fZ') as date, status, headers, size, truncated, error,
        content_hash
    from pages
    where status is not null
"""
INFO = {"software": f"linklake/{__version__}", "format": "WARC File Format 1.1"}
# The stored body has its codings undone, so these would no longer be true of it.
UNDONE = ("content-encoding", "transfer-encoding", "content-length")
TRUNCATED_BY = {"too large": "length", "timeout": "time", "incomplete": "disconnect"}  # by the kind of `error`
LINE_BREAK = re.compile(r"[\r\n]+[ \t]*")


class _ServedHeaders(StatusAndHeaders):  # type: ignore[misc]
    """The lake holds a header's bytes as Latin-1. warcio would percent-encode those characters as UTF-8."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = self.to_str().encode("latin-1", "replace") + b"\r\n"


def write_warc(catalog: Catalog, path: Path, packed: bool) -> list[str]:
    memory.set_limit(catalog.connection, memory.EXPORT_MB)
    memory.within_limit(catalog.connection, partial(_write, catalog, path, packed))
    return []


def _write(catalog: Catalog, path: Path, packed: bool) -> None:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=packed, warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record("", INFO))
        catalog.execute(ANSWERS)
        for page in pages_with_bodies(catalog, "_answers", ["body"]):
            writer.write_record(_record(writer, page, page["body"]))


def _record(writer: WARCWriter, page: Page, body: bytes | None) -> Any:
    payload, status = body or b"", page["status"]
    headers = [(name, LINE_BREAK.sub(" ", value)) for name, value in page["headers"].items() if name not in UNDONE]
    headers.append(("content-length", str(len(payload))))
    reason = _truncation(page, body)
    return writer.create_warc_record(
        page["url"],
        "response",
        payload=io.BytesIO(payload),
        length=len(payload),
        http_headers=_ServedHeaders(f"{status} {responses.get(status, '')}", headers, "HTTP/1.1"),
        warc_headers_dict={"WARC-Date": page["date"]} | ({"WARC-Truncated": reason} if reason else {}),
    )


def _truncation(page: Page, body: bytes | None) -> str | None:
    """Why the record lacks some or all of the body, in the words of WARC 1.1, 5.15. A redirect is whole without."""
    if body is None:
        is_whole = page["size"] == 0 or page["status"] == 204 or 300 <= page["status"] < 400
        return None if is_whole else "unspecified"
    return TRUNCATED_BY.get((page["error"] or "").partition(":")[0], "unspecified") if page["truncated"] else None
