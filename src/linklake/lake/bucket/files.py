"""Reads parts of a bucket's objects, for DuckDB and pyarrow. So neither needs an extension, or a login of its own."""

import fnmatch
import io
import os
import re
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached
from fsspec import AbstractFileSystem

from linklake.errors import UsageError
from linklake.lake.bucket.client import Changed, Client, Entry, Missing

TAIL_BYTES = 32_768  # enough for most footers, which every query reads several times
KEPT_BYTES = 32_000_000  # a recrawl reads the same row groups of bodies again and again
PIECE_BYTES = 16 * 2**20

_listed: dict[str, Entry] = {}  # by URL, so that a file can be opened without a call
_copies: "weakref.WeakValueDictionary[tuple[str, str], Copy]" = weakref.WeakValueDictionary()  # by URL and ETag


def list_files(client: Client, prefix: str) -> dict[str, Entry]:
    """By key. From now on they are read as they are in this listing, or not at all."""
    entries = dict(client.list(prefix))
    _listed.update({f"s3://{client.bucket}/{key}": entry for key, entry in entries.items()})
    return entries


class Copy:
    """One version of an object, on this machine for as long as this lasts."""

    def __init__(self, url: str, entry: Entry) -> None:
        handle, name = tempfile.mkstemp(prefix="linklake-")
        self.path = Path(name)
        weakref.finalize(self, self.path.unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as file:
            file.writelines(_pieces(url, entry))

    def read(self, start: int, end: int) -> bytes:
        with self.path.open("rb", buffering=0) as file:
            return os.pread(file.fileno(), end - start, start)


def copy_of(url: str) -> Copy | None:
    """None if it is gone already."""
    with suppress(FileNotFoundError):
        entry = entry_of(url)
        copy = _copies[url, entry.etag] = _copies.get((url, entry.etag)) or Copy(url, entry)
        return copy
    return None


@lru_cache(maxsize=4096)
def checksum(url: str, entry: Entry) -> int:
    value = 0
    for piece in _pieces(url, entry):
        value = zlib.crc32(piece, value)
    return value


class BucketFile(io.RawIOBase):
    """One version of an object. Once that is replaced or deleted, reading raises FileNotFoundError."""

    def __init__(self, url: str) -> None:
        self.url, self.entry, self._position = url, entry_of(url), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.entry.size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        start, total = self._position, self.entry.size
        self._position = end = max(start, total if size < 0 else min(total, start + size))
        tail_start = max(0, total - TAIL_BYTES)
        if start == end:
            return b""
        if copy := _copies.get((self.url, self.entry.etag)):
            return copy.read(start, end)
        if start >= tail_start:
            return _read(self.url, self.entry.etag, tail_start, total)[start - tail_start : end - tail_start]
        return _read(self.url, self.entry.etag, start, end)


class BucketFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """As much of fsspec's interface as DuckDB uses to read."""

    protocol = "s3"

    def glob(self, path: str, **options: Any) -> list[str]:
        if (exact := re.sub(r"\[([*?[])]", r"\1", path)) in _listed:
            return [exact]
        bucket, pattern = _split(path)
        keys = list_files(Client(bucket), re.split(r"[*?[]", pattern)[0])
        return [f"s3://{bucket}/{key}" for key in fnmatch.filter(keys, pattern)]

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        return {"name": path, "size": entry_of(_url(path)).size, "type": "file"}

    def modified(self, path: str) -> datetime:
        return entry_of(_url(path)).modified

    def _open(self, path: str, mode: str = "rb", **options: Any) -> BucketFile:
        if mode != "rb":
            raise UsageError(f"A query cannot write to {_url(path)}. Give a path on this machine.")
        return BucketFile(_url(path))


def entry_of(url: str) -> Entry:
    if url in _listed:
        return _listed[url]
    reply = _call("head_object", url)
    return Entry(reply["ContentLength"], reply["ETag"], reply["LastModified"])


@cached(LRUCache(KEPT_BYTES, getsizeof=len), lock=threading.Lock())
def _read(url: str, etag: str, start: int, end: int) -> bytes:
    return bytes(_call("get_object", url, Range=f"bytes={start}-{end - 1}", IfMatch=etag)["Body"])


def _pieces(url: str, entry: Entry) -> Iterator[bytes]:
    for start in range(0, entry.size, PIECE_BYTES):
        read = _read if entry.size <= TAIL_BYTES else _read.__wrapped__  # a query will read a small one whole, too
        yield read(url, entry.etag, start, min(entry.size, start + PIECE_BYTES))


def _call(operation: str, url: str, **arguments: Any) -> dict[str, Any]:
    bucket, key = _split(url)
    try:
        return Client(bucket).call(operation, Key=key, **arguments)
    except (Missing, Changed):
        _listed.pop(url, None)
        raise FileNotFoundError(f"{url} is gone, or has been replaced") from None


def _url(path: str) -> str:
    return "s3://" + path.removeprefix("s3://")


def _split(url: str) -> tuple[str, str]:
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key
