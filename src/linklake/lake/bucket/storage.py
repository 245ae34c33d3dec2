"""A lake's storage in a bucket. A reader asks the bucket. The writer works in a cache, which an uploader follows."""

import itertools
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from linklake.errors import CrawlError, UsageError
from linklake.lake.bucket import caches
from linklake.lake.bucket import files as remote
from linklake.lake.bucket.cache import Cache
from linklake.lake.bucket.client import Client, Entry
from linklake.lake.bucket.commits import Commit
from linklake.lake.bucket.files import BucketFileSystem, list_files
from linklake.lake.bucket.lease import LAPSE_SECONDS, Lease
from linklake.lake.bucket.paths import address_of, cache_of
from linklake.lake.bucket.uploader import Uploader, in_parallel
from linklake.lake.folder import LOCK, MARKER
from linklake.lake.inventory import NAME
from linklake.lake.storage import is_listed

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

LEAST_PATIENCE = 60.0  # however little there is for hosts
PARTING_SECONDS = 10.0  # for the last upload of a run that fails or is interrupted
COPIED_BYTES = 256_000_000  # of each table, for one query


class Bucket:
    """`root` is as in paths.py."""

    is_shared_disk = False
    advice_when_busy = f"Wait for it. If it was killed, its lease lapses within {LAPSE_SECONDS} s."
    cheap_bytes = 500_000

    def __init__(self, root: Path) -> None:
        self.root, self.cache_folder = root, cast(Path, cache_of(root))
        self.top = self.cache_folder / root.relative_to(self.cache_folder).parts[0]  # stands for the whole bucket
        self._uploader: Uploader | None = None  # while this is the writer
        self._sizes: dict[Path, int] = {}  # as they were listed

    @property
    def client(self) -> Client:
        return Client(self.top.name)

    def put(self, path: Path, data: bytes) -> None:
        self._writer.cache.put(path, data)

    def put_files(self, files: Mapping[Path, Path]) -> None:
        self._writer.cache.put_files(files)

    def get(self, path: Path) -> bytes | None:
        if self._uploader and not self._uploader.cache.is_uncached(path):
            return self._uploader.cache.get(path)
        return self.client.get(self._key(path))

    def list(self, folder: Path, suffix: str) -> list[Path]:
        if self._uploader:
            return self._uploader.cache.list(folder, suffix)
        return sorted(path for path in self._entries(folder) if path.parent == folder and is_listed(path.name, suffix))

    def size(self, path: Path) -> int:
        return self._uploader.cache.size(path) if self._uploader else self._sizes[path]

    def version(self, path: Path) -> str:
        """A store guards its bytes itself, so an object changes only with its ETag."""
        return self._writer.cache.version(path) if path.exists() else remote.entry_of(address_of(path)).etag

    def checksum(self, path: Path) -> int:
        if path.exists():
            return self._writer.cache.checksum(path)
        return remote.checksum(url := address_of(path), remote.entry_of(url))

    def whole_sizes(self, paths: Collection[Path]) -> dict[Path, int]:
        if self._uploader:
            return self._uploader.cache.whole_sizes(paths)
        found = self._entries(Path(os.path.commonpath([path.parent for path in paths]))) if paths else {}
        return {path: found[path].size for path in paths if path in found}  # a store keeps no torn object

    def delete(self, paths: Iterable[Path]) -> None:
        self._writer.cache.delete(paths)

    def usable_path(self, path: Path) -> Path:
        while self._uploader and self._key(path) in self._uploader.lease.spent_keys:
            path = path.with_stem(f"{path.stem}r")
        return path

    def attach(self, connection: "DuckDBPyConnection") -> None:
        if not connection.filesystem_is_registered("s3"):
            connection.register_filesystem(BucketFileSystem())
            # Else it reads each file of up to 2 MB whole, and the columns between those that it needs.
            connection.execute("set global enable_external_file_cache = false")
            if connection.execute("from duckdb_settings() where name = 'parquet_prefetch_column_gap'").fetchall():
                connection.execute("set global parquet_prefetch_column_gap = 16384")  # DuckDB 1 lacks it

    def keep(self, paths: Collection[Path]) -> dict[Path, remote.Copy]:
        """A reader can leave no mark in the bucket, so it takes copies. Small files are replaced soonest."""
        ordered = sorted(paths, key=self.size)
        totals = itertools.accumulate(map(self.size, ordered))
        copied = [path for path, total in zip(ordered, totals, strict=True) if total <= COPIED_BYTES]
        copies = in_parallel(remote.copy_of, list(map(address_of, copied)))
        return {path: copy for path, copy in zip(copied, copies, strict=True) if copy}

    def being_replaced(self) -> Collection[Path]:
        """A commit is carried out one object after another."""
        (lease := Lease(self.client, self._key(self.root / LOCK))).is_held()
        commit = Commit.from_json(lease.commit) if lease.commit else Commit([], {})
        return {self.top / key for key in [*(upload.key for upload in commit.uploads), *commit.deletes]}

    def check_unused(self, folders: Iterable[Path]) -> None:
        for folder in (folder for folder in folders if any(self.client.list(f"{self._key(folder)}/", page_size=1))):
            url = f"s3://{self.root.relative_to(self.cache_folder)}"
            raise UsageError(f"{url} is no lake, yet holds {folder.name}. Give --lake another prefix.")

    @contextmanager
    def locked(self, patience: float) -> Iterator[None]:
        lease = Lease(Client(self.top.name, max(patience, LEAST_PATIENCE)), self._key(self.root / LOCK))
        with caches.using(self.cache_folder):
            lease.acquire(self.cache_folder)
            caches.remove_abandoned(beside=self.cache_folder)
            with lease.kept(), self._uploading(self._take_over(lease)):
                yield

    def is_locked(self, timeout: float = 0) -> bool:
        return bool(self._uploader) or Lease(self.client, self._key(self.root / LOCK)).is_held()

    def flush(self, wait: bool = True) -> None:
        self._writer.flush(math.inf if wait else 0)

    def is_behind(self) -> bool:
        return self._writer.is_behind()

    def check(self) -> None:
        self._writer.check()

    @contextmanager
    def _uploading(self, uploader: Uploader) -> Iterator[None]:
        self._uploader = uploader
        try:
            yield
            uploader.finish(math.inf)
        except BaseException:
            with suppress(CrawlError, UsageError, OSError):
                uploader.finish(PARTING_SECONDS)
            raise
        finally:
            uploader.stop(CrawlError("The run is over."))
            self._uploader = None

    def _take_over(self, lease: Lease) -> Uploader:
        """Finish the last writer's commit, and fetch all but the published files."""
        if lease.commit:
            lease.spent_keys = lease.spent_keys.union(Commit.from_json(lease.commit).finish(lease.client))
            lease.commit = None
        folders = [self.root / name for name in ("tables", "live", "hosts", ".work")]
        tables, live, hosts, work = in_parallel(self._entries, folders)
        self.root.mkdir(parents=True)
        in_parallel(self._download, [*live, *hosts, *(self.root / name for name in (MARKER, "manifest.json", NAME))])
        cache = Cache(self.root, {path: entry.size for path, entry in tables.items()})
        cache.delete(work)  # of a lake that was copied here; if it is copied back, they must not count any more
        etags: dict[Path, str | None] = {path: entry.etag for path, entry in (tables | live | hosts | work).items()}
        return Uploader(cache, lease, etags, self._key)

    def _download(self, path: Path) -> None:
        if (data := self.client.get(self._key(path))) is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def _entries(self, folder: Path) -> dict[Path, Entry]:
        """All files below it. A key that is no plain path, such as a folder's placeholder, is not the lake's."""
        listed = list_files(self.client, f"{self._key(folder)}/")
        entries = {self.top / key: entry for key, entry in listed.items() if not {"", ".", ".."} & set(key.split("/"))}
        self._sizes |= {path: entry.size for path, entry in entries.items()}
        return entries

    def _key(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    @property
    def _writer(self) -> Uploader:
        if not self._uploader:
            raise CrawlError("Only the run that holds the lease can change a lake.")
        return self._uploader
