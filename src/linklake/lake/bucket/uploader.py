"""Brings the bucket up to date with the writer's cache every few seconds, so that no request waits for the store."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from linklake.errors import resumable
from linklake.lake.bucket.cache import Cache, Changes
from linklake.lake.bucket.client import Client, Missing, StoreError
from linklake.lake.bucket.commits import Commit, Upload, start_upload
from linklake.lake.bucket.lease import RENEW_SECONDS, Lease

T = TypeVar("T")
R = TypeVar("R")
INTERVAL, LEAST_INTERVAL = 4.0, 0.25
MOST_BEHIND = 10.0  # seconds of work that the bucket may lack
KEEP_SECONDS = 60  # for live files that are replaced, since a bucket cannot tell whether it has readers
TRANSFERS = 8


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    threads = ThreadPoolExecutor(TRANSFERS)
    try:
        return list(threads.map(function, items))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


class Uploader:
    """`etags` has the files that are in the bucket, and `key_of` gives a file's key."""

    def __init__(
        self, cache: Cache, lease: Lease, etags: dict[Path, str | None], key_of: Callable[[Path], str]
    ) -> None:
        self.cache, self.lease, self.etags, self.key_of = cache, lease, etags, key_of
        self.client = Client(lease.client.bucket, lease.client.patience, self._guard)
        self.error: BaseException | None = None
        self._retired: dict[Path, float] = {}
        self._durable_until = self._wanted_until = time.monotonic()
        self._is_ending = False
        self._changed = threading.Condition()
        threading.Thread(target=self._run, daemon=True).start()

    def flush(self, seconds: float = math.inf) -> bool:
        """Waits this long at most. Returns whether all is in the bucket."""
        with self._changed:
            self._wanted_until = moment = time.monotonic()
            self._changed.notify_all()
            limit = min(seconds, threading.TIMEOUT_MAX)
            self._changed.wait_for(lambda: self.error or self._durable_until >= moment, limit)
        self.check()
        return self._durable_until >= moment

    def is_behind(self) -> bool:
        return time.monotonic() - self._durable_until > MOST_BEHIND or self.lease.age > RENEW_SECONDS + MOST_BEHIND

    def finish(self, seconds: float) -> bool:
        """The last flush, which leaves no replaced file."""
        self._is_ending = True
        return self.flush(seconds)

    def stop(self, error: BaseException) -> None:
        with self._changed:
            self.error = self.error or error
            self._changed.notify_all()

    def _run(self) -> None:
        try:
            self._upload_until_end()
        except StoreError as error:
            self.stop(resumable(str(error).rstrip(".")))
        except BaseException as error:  # noqa: BLE001 - the writer raises it
            self.stop(error)

    def _upload_until_end(self) -> None:
        while not self._wait(INTERVAL, lambda: self._wanted_until > self._durable_until):
            moment = time.monotonic()
            keep_seconds = 0 if self._is_ending else KEEP_SECONDS
            self._guard()
            try:
                with self.cache.changes() as changes:
                    self._upload(changes)
            except Missing:
                self.lease.renew(older_than=0)  # most likely another writer has finished the commit
                raise StoreError(f"The store of {self.client.name} has dropped an upload") from None
            self._delete_retired(keep_seconds)
            with self._changed:
                self._durable_until = moment
                self._changed.notify_all()
            self._wait(moment + LEAST_INTERVAL - time.monotonic(), lambda: self._is_ending)

    def _wait(self, seconds: float, until: Callable[[], bool]) -> bool:
        """Returns whether the end has come."""
        with self._changed:
            self._changed.wait_for(lambda: self.error or until(), seconds)
        return self.error is not None

    def _upload(self, changes: Changes) -> None:
        """A live file has a new name, and counts only once the manifest names it. So it needs no commit."""

        def send(path: Path) -> object:
            if self._is_live(path):
                return self.client.call("put_object", Key=self.key_of(path), Body=changes.written[path])
            return start_upload(self.client, self.key_of(path), changes.written[path])

        uploads = [upload for upload in in_parallel(send, changes.written) if isinstance(upload, Upload)]
        gone = sorted(changes.deleted & self.etags.keys(), key=lambda path: path.parent.name != "crawls")
        commit = Commit(uploads, {self.key_of(path): self.etags.pop(path) for path in gone if not self._is_live(path)})
        etags = {}
        if commit.uploads or commit.deletes:
            self.lease.record(vars(commit))
            etags = commit.carry_out(self.client)
            self.lease.commit = None
        self._retired |= dict.fromkeys(filter(self._is_live, gone), time.monotonic())
        for path in changes.written:
            self.etags[path] = etags.get(self.key_of(path))
            self._retired.pop(path, None)

    def _delete_retired(self, keep_seconds: float) -> None:
        due = [path for path, since in self._retired.items() if time.monotonic() - since >= keep_seconds]
        self.client.delete(dict.fromkeys(map(self.key_of, due)))
        for path in due:
            del self._retired[path], self.etags[path]

    def _is_live(self, path: Path) -> bool:
        return path.is_relative_to(self.cache.root / "live")

    def _guard(self) -> None:
        """A writer that has been away finds out whether it still has the lease before it does anything else."""
        self.check()
        self.lease.renew(older_than=RENEW_SECONDS + MOST_BEHIND)

    def check(self) -> None:
        if self.error:
            raise self.error
