"""Tells whether a file is as it was written. The checksum is CRC-32, as in Parquet's own pages."""

import errno
import json
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from linklake.lake.storage import Storage

MISSING, CHANGED, UNREADABLE = "is missing", "does not match its checksum", "cannot be read"
OF_THE_FILE = (None, errno.EIO, errno.EBADMSG)  # other errors, such as a lack of rights, say nothing of its bytes


def to_json(data: Mapping[str, Any]) -> bytes:
    """With a checksum of the rest."""
    text = json.dumps(data).encode()
    return text[:-1] + b', "checksum": %d}' % zlib.crc32(text)


def from_json(text: bytes | None) -> dict[str, Any]:
    """Raises ValueError if it is missing or damaged. One without a checksum counts as it is."""
    if not isinstance(data := json.loads(text or b""), dict):
        raise ValueError(UNREADABLE)
    if "checksum" in data and data.pop("checksum") != zlib.crc32(json.dumps(data).encode()):
        raise ValueError(CHANGED)
    return data


def wrong_size(size: int, written: int | None) -> str | None:
    return None if written in (size, None) else f"has {size:,} bytes, not {written:,}"


def wrong_bytes(storage: Storage, path: Path, checksum: int | None) -> str | None:
    """Reads the whole Parquet file. One without a checksum is good if all its rows can be read."""
    try:
        if checksum is None:
            return None if _is_readable(path) else UNREADABLE
        return None if storage.checksum(path) == checksum else CHANGED
    except FileNotFoundError:
        return MISSING
    except OSError as error:
        if error.errno not in OF_THE_FILE:
            raise
        return UNREADABLE


def cheap_to_read(storage: Storage, sizes: Mapping[Path, int]) -> Iterator[Path]:
    """The files that a query has time to check, newest first."""
    left = storage.cheap_bytes
    for path in sorted(sizes, key=lambda path: path.name, reverse=True):
        if sizes[path] <= left:
            left -= sizes[path]
            yield path


def _is_readable(path: Path) -> bool:
    import pyarrow as pa  # a query has no need of it

    from linklake.lake import parquet

    try:
        for rows in parquet.read(path):
            rows.validate(full=True)
    except pa.ArrowMemoryError:
        raise
    except (pa.ArrowException, UnicodeError):
        return False
    return True
