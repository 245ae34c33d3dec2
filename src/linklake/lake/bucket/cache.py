"""The lake as its writer sees it: a folder with its own files and all unpublished ones, over the bucket's others."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from linklake.errors import resumable
from linklake.lake.folder import Folder
from linklake.lake.storage import is_listed

FOLDERS = ("live", "tables", "hosts")  # with the files at the top, these are the lake


class Version(NamedTuple):
    modified: int
    inode: int
    size: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Version":
        return cls(status.st_mtime_ns, status.st_ino, status.st_size)


class Changes(NamedTuple):
    written: dict[Path, IO[bytes]]  # oldest first
    deleted: set[Path]


class Cache(Folder):
    """`uncached` has the sizes of the files that are only in the bucket."""

    def __init__(self, root: Path, uncached: Mapping[Path, int]) -> None:
        super().__init__(root)
        self._uncached: dict[Path, dict[str, int]] = {}  # by folder and name
        for path, size in uncached.items():
            self._uncached.setdefault(path.parent, {})[path.name] = size
        self._lock = threading.RLock()
        self._deleted: set[Path] = set()  # a file that merely vanishes from the disk stays in the bucket
        self._known = self._versions()

    def put(self, path: Path, data: bytes) -> None:
        with self._lock:
            super().put(path, data)

    def put_files(self, files: Mapping[Path, Path]) -> None:
        with self._lock:  # so that one commit has them all
            super().put_files(files)

    def list(self, folder: Path, suffix: str) -> list[Path]:
        with self._lock:
            others = [folder / name for name in self._uncached.get(folder, ()) if is_listed(name, suffix)]
            return sorted({*super().list(folder, suffix), *others})

    def size(self, path: Path) -> int:
        return super().size(path) if path.exists() else self._uncached[path.parent][path.name]

    def is_uncached(self, path: Path) -> bool:
        return path.name in self._uncached.get(path.parent, ()) and not path.exists()

    def delete(self, paths: Iterable[Path]) -> None:
        with self._lock:
            for path in list(paths):
                path.unlink(missing_ok=True)
                self._uncached.get(path.parent, {}).pop(path.name, None)
                self._deleted.add(path)

    @contextmanager
    def changes(self) -> Iterator[Changes]:
        """Those since the last call, as of one moment. They leave the lake as a kill at that moment would."""
        with ExitStack() as files:
            with self._lock:
                versions, written = self._open_changed(files)
                if lost := self._known.keys() - versions.keys() - self._deleted:
                    raise resumable(f"Something has removed {min(lost)}, which is in this run's cache")
                deleted, self._deleted, self._known = self._deleted - versions.keys(), set(), versions
            yield Changes(written, deleted)

    def _open_changed(self, files: ExitStack) -> tuple[dict[Path, Version], dict[Path, IO[bytes]]]:
        """Parquet files arrive without the lock, also from other processes. Two looks that agree show one moment."""
        live = self._versions(["live"], top=False)  # these count only through the manifest, which the lock holds still
        while True:
            settled = self._versions(FOLDERS[1:])
            versions = live | settled
            changed = [path for path, version in versions.items() if version != self._known.get(path)]
            changed.sort(key=lambda path: (versions[path].modified, path.parent.name == "crawls"))
            written: dict[Path, IO[bytes]] = {path: files.enter_context(path.open("rb")) for path in changed}
            if settled == self._versions(FOLDERS[1:]):
                return versions, written
            files.close()

    def _versions(self, folders: Iterable[str] = FOLDERS, top: bool = True) -> dict[Path, Version]:
        paths = [*self.root.glob("*.json"), *self.root.glob("*.sql")] if top else []
        for name in folders:
            paths += [Path(folder, file) for folder, _, files in os.walk(self.root / name) for file in files]
        versions = {}
        for path in paths:
            if not path.name.startswith("."):
                with suppress(FileNotFoundError):
                    versions[path] = Version.of(path.stat())
        return versions
