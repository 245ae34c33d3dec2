"""A lake's storage in a folder."""

import os
import time
import weakref
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from linklake.errors import UsageError
from linklake.lake.storage import Busy, atomic, is_listed

MARKER, LOCK = "lake.json", ".lock"
PARQUET_END = b"PAR1"
TRUST_SECONDS = 86400  # a disk can lose bits and leave the file's times as they were


class Folder:
    is_shared_disk = True
    advice_when_busy = "Wait for it, or give --lake another folder."
    cheap_bytes = 64_000_000

    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, path: Path, data: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path, durable=True) as temporary:
            temporary.write_bytes(data)

    def put_files(self, files: Mapping[Path, Path]) -> None:
        for path, file in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            file.replace(path)

    def get(self, path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def list(self, folder: Path, suffix: str) -> list[Path]:
        try:
            names = os.listdir(folder)  # noqa: PTH208 - a tenth of the cost of a glob
        except FileNotFoundError:
            return []
        return [folder / name for name in sorted(names) if is_listed(name, suffix)]

    def size(self, path: Path) -> int:
        return path.stat().st_size

    def version(self, path: Path) -> str:
        status = path.stat()
        return f"{status.st_ino:x}-{status.st_ctime_ns:x}-{int(time.time() // TRUST_SECONDS)}"

    def checksum(self, path: Path) -> int:
        return _checksum(path, self.version(path))

    def whole_sizes(self, paths: Collection[Path]) -> dict[Path, int]:
        sizes = {}
        for path in paths:
            with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                places = (0, max(0, size - len(PARQUET_END)))  # it begins with the same mark
                if all(os.pread(file.fileno(), len(PARQUET_END), place) == PARQUET_END for place in places):
                    sizes[path] = size
        return sizes

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)

    def usable_path(self, path: Path) -> Path:
        return path

    def attach(self, connection: object) -> None:
        """DuckDB reads a disk by itself."""

    def keep(self, paths: Collection[Path]) -> dict[Path, "OpenFile"]:
        """The hold on the manifest does that for live files."""
        return {path: OpenFile(path) for path in paths if path.is_relative_to(self.root / "tables")}

    def being_replaced(self) -> Collection[Path]:
        return ()

    def check_unused(self, folders: Iterable[Path]) -> None:
        nearest = next(path for path in (self.root, *self.root.parents) if path.exists())
        if not nearest.is_dir():
            raise UsageError(f"{nearest} is a file. Give --lake a folder.")
        for taken in filter(Path.exists, folders):
            raise UsageError(f"{self.root} is no lake, yet holds {taken.name}. Give --lake another folder.")

    @contextmanager
    def locked(self, patience: float) -> Iterator[None]:
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / LOCK)
        try:
            lock.acquire(timeout=0.5)  # `status` holds it for a moment
        except Timeout:
            raise Busy from None
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, timeout: float = 0) -> bool:
        try:
            with FileLock(self.root / LOCK, timeout=timeout):
                pass
        except Timeout:
            return True
        except OSError:  # a read-only disk has no writer
            return False
        return False

    def flush(self, wait: bool = True) -> None:
        """Each file is durable once it is put."""

    def is_behind(self) -> bool:
        return False

    def check(self) -> None:
        """A write that fails raises by itself."""


class OpenFile:
    """DuckDB opens a file once to plan a query and again to read it, and takes it to be the same."""

    def __init__(self, path: Path) -> None:
        descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        self.path = Path(f"/dev/fd/{descriptor}")


@lru_cache(maxsize=4096)
def _checksum(path: Path, version: str) -> int:
    checksum = 0
    with path.open("rb", buffering=0) as file:
        while data := file.read(2**20):
            checksum = zlib.crc32(data, checksum)
    return checksum
