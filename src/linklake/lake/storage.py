"""Where a lake's bytes are kept. A file is put whole or not at all, and is never changed in place."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


class Folder:
    """`marker` is a file that is always there."""

    def __init__(self, marker: Path) -> None:
        self.marker = marker

    def put(self, path: Path, data: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path, durable=True) as temporary:
            temporary.write_bytes(data)

    def get(self, path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None

    def tail(self, path: Path, count: int) -> tuple[int, bytes]:
        """A file's size and its last bytes. A missing file is as an empty one."""
        try:
            with path.open("rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                return size, os.pread(file.fileno(), count, max(0, size - count))
        except FileNotFoundError:
            return 0, b""

    def list(self, folder: Path, suffix: str) -> list[Path]:
        """The files whose names start with a digit, in order."""
        try:
            names = os.listdir(folder)  # noqa: PTH208 - a tenth of the cost of a glob
        except FileNotFoundError:
            return []
        return [folder / name for name in sorted(names) if name[0].isdigit() and name.endswith(suffix)]

    def delete(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)

    def register_reader(self) -> IO[bytes]:
        """While the result is open, a writer keeps replaced files for a while. It is never held up."""
        file = self.marker.open("rb")
        with suppress(OSError):  # not every network disk has locks
            fcntl.flock(file, fcntl.LOCK_SH)
        return file

    def has_readers(self) -> bool:
        with self.marker.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return True
        return False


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
