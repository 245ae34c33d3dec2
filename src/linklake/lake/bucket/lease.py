"""The right to write to a lake in a bucket: one object, which changes only by conditional writes.

It also holds the writer's latest commit. So a commit is made only while the lease is held, and whoever takes the lease
over can finish it. Its deletes may still arrive later, from a writer that was frozen, and no condition stops them on
every store. So the lease also lists their keys, which are never used again.
"""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from linklake.errors import CrawlError, UsageError
from linklake.lake.bucket.caches import is_abandoned
from linklake.lake.bucket.client import Changed, Client, Missing, StoreError, Unsupported, age_of
from linklake.lake.storage import Busy

LAPSE_SECONDS, RENEW_SECONDS = 40, 10


class LeaseLost(CrawlError):
    pass


class Lease:
    def __init__(self, client: Client, key: str) -> None:
        self.client, self.key, self.url = client, key, f"s3://{client.bucket}/{key}"
        self.commit: dict[str, Any] | None = None  # one that may not have been carried out in full
        self.spent_keys: frozenset[str] = frozenset()
        self._writer = os.urandom(8).hex()
        self._cache: str | None = None  # the holder's; None once the lease is given up
        self._etag: str | None = None
        self._renewed = (0.0, 0.0)
        self._lock = threading.RLock()

    def is_held(self) -> bool:
        """By anyone. A holder on this machine is known to be dead at once."""
        reply, record = self._read()
        self._etag, self.commit, cache = reply.get("ETag"), record.get("commit"), record.get("cache")
        self.spent_keys = frozenset(record.get("spent_keys", ()))
        return cache is not None and age_of(reply) < LAPSE_SECONDS and not is_abandoned(Path(cache))

    def acquire(self, cache: Path) -> None:
        if self.is_held():
            raise Busy
        self._cache = str(cache)
        try:
            self._require_conditions(self._write())
        except LeaseLost:
            raise Busy from None
        except Unsupported:
            self.client.delete({self.key: None})
            raise UsageError(
                f"The store of {self.client.name} has no conditional writes (If-Match and If-None-Match), "
                "so it cannot keep two writers apart. Use a newer version, or another store."
            ) from None

    @property
    def age(self) -> float:
        """Seconds since the last renewal. The monotonic clock may stand still while the machine sleeps."""
        return max(time.monotonic() - self._renewed[0], time.time() - self._renewed[1])

    def renew(self, older_than: float = RENEW_SECONDS) -> None:
        """Also one that has lapsed, if nobody has taken it."""
        if self.age > older_than:
            with self._lock:
                if self.age > older_than:
                    self._write()

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew it in the background, and give it up at the end."""
        ended = threading.Event()

        def keep() -> None:
            with suppress(LeaseLost):  # the writer finds out by its own next renewal
                while not ended.wait(1):
                    with suppress(StoreError, UsageError):
                        self.renew()

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            self.client.patience = 0
            with suppress(CrawlError, UsageError), self._lock:  # it is lost, or will lapse
                self._cache = None
                self._write()

    def record(self, commit: dict[str, Any]) -> None:
        with self._lock:
            self.commit = commit
            self._write()

    def _write(self) -> bytes:
        while True:
            # An ETag follows the content, so each version has to differ from all before it.
            record = {"url": self.url, "writer": self._writer, "cache": self._cache, "commit": self.commit}
            more = {"spent_keys": sorted(self.spent_keys), "version": os.urandom(8).hex()}
            body, now = json.dumps(record | more).encode(), (time.monotonic(), time.time())
            condition: dict[str, Any] = {"IfMatch": self._etag} if self._etag else {"IfNoneMatch": "*"}
            try:
                self._etag = self.client.call("put_object", Key=self.key, Body=body, **condition)["ETag"]
            except (Changed, Missing):
                self._etag = self._etag_if_ours()
            else:
                self._renewed = now
                return body

    def _read(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The store's reply, and the record in it."""
        reply: dict[str, Any] = {}
        with suppress(Missing):
            reply = self.client.call("get_object", Key=self.key)
        with suppress(ValueError, TypeError, KeyError):  # a folder's lock is empty
            if (record := json.loads(reply["Body"]))["url"] == self.url:  # else it was copied here
                return reply, record
        return reply, {}

    def _etag_if_ours(self) -> str:
        """A write whose reply was lost makes the next one fail."""
        reply, record = self._read()
        if record.get("writer") == self._writer:
            if reply["ETag"] == self._etag:  # the condition held, so the store does not understand it
                raise Unsupported
            return str(reply["ETag"])
        raise LeaseLost(
            f"Another run has taken over {self.url.rpartition('/')[0]}, after this one was out of touch for "
            f"{LAPSE_SECONDS} s. It has all that this run committed."
        )

    def _require_conditions(self, body: bytes) -> None:
        """Some stores ignore the conditions, and would let every writer have the lease."""
        conditions: list[dict[str, Any]] = [{"IfNoneMatch": "*"}, {"IfMatch": f'"{"0" * 32}"'}]
        for condition in conditions:
            with suppress(Changed):
                self.client.call("put_object", Key=self.key, Body=body, **condition)
                raise Unsupported
