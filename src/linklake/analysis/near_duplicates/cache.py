"""Keeps a large lake's groups in the user's cache folder, since a reader never writes to the lake."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from linklake import __version__
from linklake.lake.layout import Lake
from linklake.lake.storage import write_text

KEPT_LAKES = 20

Groups = list[dict[str, object]]


def cached(lake: Lake, pages: object, find: Callable[[], Groups]) -> Groups:
    """A cache that is missing, damaged or cannot be written only costs time."""
    key = _digest(json.dumps([__version__, pages]))
    with suppress(OSError, RuntimeError, ValueError, LookupError, TypeError):
        return list(json.loads(_file_of(lake).read_bytes())[key])
    groups = find()
    with suppress(OSError, RuntimeError):
        (file := _file_of(lake)).parent.mkdir(parents=True, exist_ok=True)
        write_text(file, json.dumps({key: groups}))
        for old in sorted(file.parent.glob("*.json"), key=lambda path: path.stat().st_mtime)[:-KEPT_LAKES]:
            old.unlink()
    return groups


def _file_of(lake: Lake) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return folder / "linklake" / "near-duplicates" / f"{_digest(str(lake.path))}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]
