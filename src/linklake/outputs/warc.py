"""A web archive, with one response record for each page that has a body."""

import io
from http.client import responses
from pathlib import Path
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from linklake import __version__
from linklake.lake.catalog import Catalog

PAGES = """
    select url, strftime(fetched_at, '%Y-%m-%dT%H:%M:%SZ') as date, status, headers, truncated, body
    from bodies join pages using (content_hash)
"""
# The stored body has its codings undone, so these would no longer be true of it.
UNDONE = ("content-encoding", "transfer-encoding", "content-length")


def write_warc(catalog: Catalog, path: Path, packed: bool) -> list[str]:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=packed)
        writer.write_record(writer.create_warcinfo_record("", {"software": f"linklake/{__version__}"}))
        for batch in catalog.query(PAGES).to_arrow_reader(100):
            for page in batch.to_pylist():
                writer.write_record(_record(writer, page))
    return []


def _record(writer: WARCWriter, page: dict[str, Any]) -> Any:
    headers = [(name, " ".join(value.split())) for name, value in page["headers"] if name not in UNDONE]
    headers.append(("content-length", str(len(page["body"]))))
    return writer.create_warc_record(
        page["url"],
        "response",
        payload=io.BytesIO(page["body"]),
        length=len(page["body"]),
        http_headers=StatusAndHeaders(f"{page['status']} {responses.get(page['status'], '')}", headers, "HTTP/1.1"),
        warc_headers_dict={"WARC-Date": page["date"]}
        | ({"WARC-Truncated": "unspecified"} if page["truncated"] else {}),
    )
