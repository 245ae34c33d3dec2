"""A reader locks the version of the manifest that it has read, and the writer keeps the files that this names.

So a query may take any time, and a connection that is left open keeps only the files of one moment.
"""

import fcntl
import os
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


class Hold:
    """Lasts as long as this object. It holds nothing in a bucket, or on a disk without locks."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, None
        with suppress(OSError):
            self._file = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, self._file)
            fcntl.flock(self._file, fcntl.LOCK_SH)

    def is_current(self) -> bool:
        """If the file was replaced before it was locked, the writer may not have seen the lock."""
        with suppress(OSError):
            return self._file is None or os.path.samestat(os.fstat(self._file), self._path.stat())
        return False


def keep_version(path: Path) -> None:
    """Before the file is replaced: give it a second name, by which this writer and the next can find its lock."""
    with suppress(OSError):  # it is the first, or the disk has no hard links
        os.link(path, path.with_name(f".{path.name}.{os.urandom(4).hex()}.held"))


def held_versions(path: Path) -> Iterator[bytes]:
    """The earlier versions that a reader holds. The others are deleted."""
    for version in path.parent.glob(f".{path.name}.*.held"):
        try:
            with version.open("rb+") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield version.read_bytes()
            continue
        except OSError:  # no locks
            pass
        version.unlink(missing_ok=True)
