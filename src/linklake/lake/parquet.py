"""Writes and reads the lake's Parquet files."""

import os
import shutil
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from linklake.lake import schema
from linklake.lake.bucket.paths import address_of
from linklake.lake.schema import Table
from linklake.lake.storage import atomic


def _structs(*names: str) -> pa.DataType:
    return pa.list_(pa.struct(dict.fromkeys(names, pa.string())))


ARROW_TYPES = {
    schema.TEXT: pa.string(),
    schema.TEXTS: pa.list_(pa.string()),
    schema.TIME: pa.timestamp("us", "UTC"),
    schema.FLAG: pa.bool_(),
    schema.INT: pa.int32(),
    schema.BIG: pa.int64(),
    schema.REAL: pa.float64(),
    schema.BYTES: pa.binary(),
    schema.JSON: pa.json_(),
    schema.ITEMS: _structs("format", "type", "data"),
    schema.TECHNOLOGIES: _structs("technology", "category", "version", "evidence"),
    schema.EDITS: _structs("part", "name", "before", "after"),
    schema.THIRD_PARTIES: _structs("domain", "kind"),
    schema.APP_LINKS: _structs("text", "target", "region"),
    schema.TEXT_MAP: pa.map_(pa.string(), pa.string()),
    schema.TEXTS_MAP: pa.map_(pa.string(), pa.list_(pa.string())),
    schema.HEADINGS: pa.list_(pa.struct([("level", pa.int32()), ("text", pa.string())])),
}
ROW_GROUP_BYTES = 12_000_000  # bounds the memory of both writer and reader
LOOKED_UP_BYTES = {"bodies": 2_000_000, "pages": 4_000_000}  # a recrawl reads a whole group for each of its rows

RowAddress = tuple[str, int]  # a file, and a row in it


@cache
def arrow_schema(table: Table) -> pa.Schema:
    fields = [pa.field(c.name, ARROW_TYPES[c.type], metadata={"description": c.description}) for c in table.columns]
    return pa.schema(fields, metadata={"description": f"One row is {table.grain}."})


def from_rows(table: Table, rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist(rows, arrow_schema(table))


def write(
    path: Path, table: Table, pieces: Iterable[pa.Table | pa.RecordBatch], live: bool = False, durable: bool = True
) -> None:
    """Write one file. A live part is written for speed, and a published file for size."""
    live = live and table is not schema.BODIES  # those are compressed once, for good
    target = arrow_schema(table)
    options: dict[str, Any] = {"compression": "lz4" if live else "zstd", "write_statistics": ["crawl_id"]}
    options["write_page_checksum"] = True  # pyarrow checks these as it reads; DuckDB does not
    if table.name in schema.BY_BODY:
        options |= {"use_dictionary": False, "write_batch_size": 16}
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        atomic(path, durable) as temporary,
        pq.ParquetWriter(temporary, target, **options) as writer,
    ):
        group_bytes = ROW_GROUP_BYTES if live else LOOKED_UP_BYTES.get(table.name, ROW_GROUP_BYTES)
        for group in _row_groups((_conformed(pa.table(piece), target) for piece in pieces), group_bytes):
            writer.write_table(group)
        # Equal rows must not give an equal ETag, or a late delete of an older file of this name would hit this one.
        writer.add_key_value_metadata({"version": os.urandom(8).hex(), "format": str(schema.FORMAT)})


def copy(source: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path, durable=True) as temporary:
        shutil.copyfile(source, temporary)


def count_rows(path: Path) -> int:
    with open_file(path) as file:
        return int(file.metadata.num_rows)


def is_of_this_format(path: Path | str) -> bool:
    with open_file(path) as file:
        return bool((file.metadata.metadata or {}).get(b"format") == str(schema.FORMAT).encode())


def open_file(path: Path | str) -> pq.ParquetFile:
    """A lake's file, wherever it is. It may be named as in DuckDB's column `filename`."""
    if (address := address_of(path)).startswith("s3://"):
        from linklake.lake.bucket.files import BucketFile  # needs an extra

        return pq.ParquetFile(BucketFile(address), pre_buffer=True, page_checksum_verification=True)
    return pq.ParquetFile(path, page_checksum_verification=True)


def read(path: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """A file's row groups, one at a time."""
    with open_file(path) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, columns, use_threads=False)


def merge(path: Path, sources: Mapping[Path, list[int] | None], live: bool = False) -> None:
    """Write one file from others, keeping the rows with these numbers (None: all)."""
    pieces = (read(source) if rows is None else read_numbered(source, rows) for source, rows in sources.items())
    write(path, (schema.LIVE_TABLES if live else schema.TABLES)[path.parent.name], chain.from_iterable(pieces), live)


def read_rows(columns: Sequence[str], addresses: Iterable[RowAddress]) -> dict[RowAddress, dict[str, Any]]:
    """These columns at these addresses. A missing column is null."""
    found: dict[RowAddress, dict[str, Any]] = {}
    wanted = defaultdict(set)
    for path, row in addresses:
        wanted[path].add(row)
    for path, rows in wanted.items():
        ordered = sorted(rows)
        pieces = read_numbered(path, ordered, columns)
        values = (dict.fromkeys(columns) | row for piece in pieces for row in piece.to_pylist())
        found |= zip(((path, row) for row in ordered), values, strict=True)
    return found


def read_numbered(path: Path | str, rows: Iterable[int], columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """The rows with these numbers, in the file's order. Only the row groups that hold them are read."""
    ordered = sorted(rows)
    with open_file(path) as file:
        start, present = 0, columns and [name for name in columns if name in file.schema_arrow.names]
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if here := ordered[bisect_left(ordered, start) : bisect_left(ordered, end)]:
                read = file.read_row_group(group, present, use_threads=False)
                yield read if len(here) == len(read) else read.take(pa.array([row - start for row in here], pa.int32()))
            start = end


def _conformed(rows: pa.Table, target: pa.Schema) -> pa.Table:
    """A missing column is null."""
    names = set(rows.column_names)
    columns = [rows[field.name] if field.name in names else pa.nulls(len(rows), field.type) for field in target]
    return pa.table(columns, names=target.names).cast(target)


def _row_groups(pieces: Iterable[pa.Table], group_bytes: int) -> Iterator[pa.Table]:
    held, size = [], 0
    for piece in pieces:
        step = max(1, len(piece) * group_bytes // max(1, piece.nbytes))
        for start in range(0, len(piece), step):
            held.append(rows := piece.slice(start, step))
            if (size := size + rows.nbytes) >= group_bytes * 3 // 4:
                yield pa.concat_tables(held)
                held, size = [], 0
    if any(map(len, held)):
        yield pa.concat_tables(held)
