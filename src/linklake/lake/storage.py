"""Where a lake's bytes are kept. A file is put whole or not at all, and is never changed in place.

A lake's files are named by paths under `Lake.root`, wherever it is. The writer makes a file with `put` or `atomic`, as
`parquet.write` does, and removes it with `delete`. It has its own files and the live ones on disk. Any other file may
be only in a bucket, so read it with `get`, `parquet.read` or `catalog.scan`, and not as a `Path`.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

OWN_NAME = re.compile(r"\d+_\w+\.parquet|\d+\.json", re.A)


class Kept(Protocol):
    path: Path  # on this machine


class Storage(Protocol):
    is_shared_disk: bool  # whether other machines are to find the writer's files at the same paths
    advice_when_busy: str
    cheap_bytes: int  # how much of a table a query may read only to check it

    def put(self, path: Path, data: bytes) -> None: ...

    def put_files(self, files: Mapping[Path, Path]) -> None:
        """By path, a file in the writer's working folder, which is used up."""

    def get(self, path: Path) -> bytes | None: ...

    def list(self, folder: Path, suffix: str) -> list[Path]:
        """The files whose names start with a digit, in order."""

    def size(self, path: Path) -> int:
        """Of a file that was listed or written."""

    def version(self, path: Path) -> str:
        """Of such a file. While this stays the same, a checksum that has matched is trusted."""

    def checksum(self, path: Path) -> int:
        """Of such a file: the CRC-32 of all its bytes."""

    def whole_sizes(self, paths: Collection[Path]) -> dict[Path, int]:
        """The sizes of those of these Parquet files that are there, and not torn."""

    def delete(self, paths: Iterable[Path]) -> None: ...

    def usable_path(self, path: Path) -> Path:
        """Where the writer is to put this file: elsewhere, if an earlier writer's delete may still reach the path."""

    def attach(self, connection: "DuckDBPyConnection") -> None:
        """Let DuckDB read the files."""

    def keep(self, paths: Collection[Path]) -> Mapping[Path, Kept]:
        """While the result is kept, this process can read these versions of the files, whatever a writer does."""

    def being_replaced(self) -> Collection[Path]:
        """The files that a reader may find ahead of the inventory, or behind it."""

    def check_unused(self, folders: Iterable[Path]) -> None:
        """Before a new lake is made: raise unless there is room for it, and none of these is there."""

    def locked(self, patience: float) -> AbstractContextManager[None]:
        """Be the only writer, or raise `Busy`. All is durable once the block has ended well.

        `patience` is the seconds for which the storage may be out of reach.
        """

    def is_locked(self, timeout: float = 0) -> bool: ...

    def flush(self, wait: bool = True) -> None:
        """Make what is written so far durable now, rather than within seconds."""

    def is_behind(self) -> bool:
        """Whether so much is not yet durable that fetching should wait."""

    def check(self) -> None:
        """Raise if what is written can no longer become durable."""


class Busy(Exception):
    """Another writer has the lake."""


def is_listed(name: str, suffix: str) -> bool:
    """Not a file of the user's, nor a file manager's or a sync tool's copy, whose rows would count twice."""
    return name.endswith(suffix) and bool(OWN_NAME.fullmatch(name))


@contextmanager
def atomic(path: Path, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` if the block ends well. `durable` outlasts a power cut."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield temporary
        if durable:
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = False) -> None:
    with atomic(path, durable) as temporary:
        temporary.write_text(text, encoding="utf-8")
