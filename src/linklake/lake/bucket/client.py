"""The calls to S3. Each is tried again while the fault may pass, and its errors never show a credential."""

import base64
import hashlib
import itertools
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import botocore.session
import urllib3
from botocore import exceptions, parsers
from botocore.config import Config

from linklake.errors import CrawlError, UsageError

PATIENCE, FIRST_PATIENCE = 60.0, 5.0  # seconds; a store that has never answered is more likely a mistake than an outage
FIRST_BACK_OFF, MAX_BACK_OFF = 0.05, 2.0
CONNECTIONS = 32
DELETES_AT_ONCE = 1000  # S3's limit
NETWORK_FAULTS = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    parsers.ResponseParserError,
    urllib3.exceptions.ProtocolError,  # botocore 1.41 lets it through
)
PASSING = ("SlowDown", "RequestTimeout", "InternalError", "ConditionalRequestConflict", "OperationAborted")
CONFIG = Config(
    connect_timeout=5,
    read_timeout=15,
    retries={"total_max_attempts": 1},  # its own would not cover a body that breaks off, nor a long outage
    max_pool_connections=CONNECTIONS,
    parameter_validation=False,
    request_checksum_calculation="when_required",  # not every store knows the newer checksums
    response_checksum_validation="when_required",
)

_answered: set[object] = set()  # the clients that have had an answer
_connecting = threading.Lock()


class StoreError(CrawlError):
    """The store is out of reach, or fails."""


class Missing(Exception):
    """There is no such object or upload."""


class Changed(Exception):
    """A call's condition does not hold."""


class Unsupported(UsageError):
    """The store does not know a call, or one of its conditions."""


class Entry(NamedTuple):
    size: int
    etag: str
    modified: datetime


class Client:
    """`guard` is called before each try, and raises to prevent it."""

    def __init__(self, bucket: str, patience: float = PATIENCE, guard: Callable[[], None] = lambda: None) -> None:
        self.bucket, self.patience, self.guard = bucket, patience, guard
        with _connecting:
            self._s3 = _connect(os.getpid(), frozenset(item for item in os.environ.items() if item[0][:4] == "AWS_"))

    def get(self, key: str) -> bytes | None:
        try:
            return bytes(self.call("get_object", Key=key)["Body"])
        except Missing:
            return None

    def list(self, prefix: str, page_size: int = 1000) -> Iterator[tuple[str, Entry]]:
        """A page may be short, or even empty, though more follow."""
        more: dict[str, Any] = {}
        while True:
            page = self.call("list_objects_v2", Prefix=prefix, MaxKeys=page_size, **more)
            for item in page.get("Contents", ()):
                yield item["Key"], Entry(item["Size"], item["ETag"], item["LastModified"])
            if not page.get("IsTruncated"):
                return
            more = {"ContinuationToken": page["NextContinuationToken"]}

    def delete(self, etags: Mapping[str, str | None]) -> None:
        """By key. An object that no longer has the given ETag stays, unless the store ignores that, as MinIO does."""
        objects = [{"Key": key} | ({"ETag": etag} if etag else {}) for key, etag in etags.items()]
        for start in range(0, len(objects), DELETES_AT_ONCE):
            self.call("delete_objects", Delete={"Objects": objects[start : start + DELETES_AT_ONCE], "Quiet": True})

    def call(self, operation: str, is_done: Callable[[], bool] = lambda: False, **arguments: Any) -> dict[str, Any]:
        """A reply's Body is bytes. `is_done` tells whether a try that seemed to fail has worked after all."""
        started, tries = time.monotonic(), itertools.count()
        while True:
            self.guard()
            try:
                return self._try(operation, arguments)
            except StoreError:
                patience = self.patience if self._s3 in _answered else FIRST_PATIENCE
                if (number := next(tries)) > 1 and time.monotonic() - started > patience:
                    raise
            time.sleep(min(MAX_BACK_OFF, FIRST_BACK_OFF * 2 ** min(number, 10)) * random.uniform(0.5, 1))
            if is_done():
                return {}

    @property
    def name(self) -> str:
        return f"s3://{self.bucket} at {urlsplit(self._s3.meta.endpoint_url).netloc.rpartition('@')[2]}"

    def _try(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if hasattr(body := arguments.get("Body"), "seek"):
            body.seek(0)  # type: ignore[union-attr]
        try:
            reply: dict[str, Any] = getattr(self._s3, operation)(Bucket=self.bucket, **arguments)
            if "Body" in reply:
                reply["Body"] = reply["Body"].read()
        except exceptions.ClientError as error:
            raise self._error(error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"]) from None
        except exceptions.SSLError:
            raise StoreError(f"There is no trusted TLS connection to {self.name}. See AWS_CA_BUNDLE.") from None
        except NETWORK_FAULTS as error:
            raise StoreError(f"The bucket {self.name} does not answer ({type(error).__name__}).") from None
        except exceptions.BotoCoreError as error:
            raise _bad_configuration(error) from None
        _answered.add(self._s3)
        for failure in reply.get("Errors", ()):  # of single keys, in a reply of 200
            if failure["Code"] not in ("PreconditionFailed", "NoSuchKey"):
                raise self._error(403 if failure["Code"] == "AccessDenied" else 500, failure)
        return reply

    def _error(self, status: int, error: dict[str, str]) -> Exception:
        """S3's messages are left out, since some repeat the key's id."""
        code = error.get("Code") or str(status)
        if status < 500:
            _answered.add(self._s3)
        if code == "NoSuchBucket":
            return UsageError(f"There is no bucket {self.name}. Make it, or check --lake and AWS_ENDPOINT_URL.")
        if status == 501 or code == "NotImplemented":
            return Unsupported(f"The store of {self.name} lacks a call that a lake needs ({code}).")
        if status >= 500 or status in (408, 429) or code in PASSING:
            return StoreError(f"The bucket {self.name} keeps failing ({code}).")
        if status in (404, 412):
            return Missing(code) if status == 404 else Changed(code)
        if status in (401, 403) or "Token" in code:
            return UsageError(
                f"The bucket {self.name} refuses the login ({code}). Check the AWS keys and their rights."
            )
        return UsageError(f"The bucket {self.name} refuses a call ({code}). Check AWS_ENDPOINT_URL and AWS_REGION.")


def age_of(reply: dict[str, Any]) -> float:
    """Seconds since an object was written, by the store's own clock."""
    date = reply["ResponseMetadata"]["HTTPHeaders"].get("date", "")
    now = parsedate_to_datetime(date).timestamp() if date else time.time()
    return float(now - reply["LastModified"].timestamp())


@lru_cache(maxsize=4)
def _connect(process: int, environment: object) -> Any:
    """One client for each process and set of AWS_ variables, since making one takes a tenth of a second."""
    try:
        s3 = botocore.session.get_session().create_client("s3", os.environ.get("AWS_REGION") or None, config=CONFIG)
    except exceptions.BotoCoreError as error:
        raise _bad_configuration(error) from None
    except ValueError:
        raise UsageError("AWS_ENDPOINT_URL is no URL. Give one such as https://s3.example.com.") from None
    s3.meta.events.register("before-call.s3.DeleteObjects", _add_md5)
    return s3


def _add_md5(params: dict[str, Any], **_: object) -> None:
    """botocore sends only a CRC32, which many stores do not take in place of Content-MD5."""
    digest = hashlib.md5(params["body"], usedforsecurity=False).digest()
    params["headers"]["Content-MD5"] = base64.b64encode(digest).decode()


def _bad_configuration(error: Exception) -> UsageError:
    if isinstance(error, exceptions.NoCredentialsError):
        return UsageError(
            "There is no login for S3. Run `aws login`, or set AWS_PROFILE, "
            "or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return UsageError(f"The AWS settings do not work: {error}")
