"""The paths that name a bucket's files: CACHE/BUCKET/KEY, where CACHE is a folder that only a writer makes.

A path thus tells any process where the file is, also when it is not on the disk.
"""

import os
import re
import tempfile
from pathlib import Path

CACHE_PREFIX = "linklake-cache-"
CACHED = re.compile(rf"(.*/{CACHE_PREFIX}[0-9a-f]{{16}})/(.+)", re.S)


def new_cache() -> Path:
    return Path(tempfile.gettempdir(), CACHE_PREFIX + os.urandom(8).hex()).resolve()


def cache_of(path: Path) -> Path | None:
    return Path(match[1]) if (match := CACHED.fullmatch(str(path))) else None


def address_of(path: Path | str) -> str:
    """Where a file is to be read: at its path, or at an s3:// URL."""
    match = CACHED.fullmatch(text := str(path))
    return f"s3://{match[2]}" if match and not Path(path).exists() else text
