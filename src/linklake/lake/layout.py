"""Where things are in a lake."""

import json
import os
import time
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from linklake.errors import UsageError
from linklake.lake.bucket.paths import new_cache
from linklake.lake.folder import MARKER, Folder
from linklake.lake.manifest import Manifest, crawl_of
from linklake.lake.storage import Storage
from linklake.location import Location, read_location, split_url

FORMAT = 2


class Lake:
    """`path` is where it is, for people. Its files are named by paths under `root`: see storage.py."""

    def __init__(self, path: str | os.PathLike[str] | None = None, root: Path | None = None) -> None:
        self.path: Location = read_location(path or os.environ.get("LINKLAKE_LAKE") or "data/lake")
        if isinstance(self.path, Path):
            self.path = self.root = self.path.expanduser().resolve()
        else:
            self.root = root or new_cache().joinpath(*split_url(self.path))
        self.marker = self.root / MARKER
        self.tables = self.root / "tables"
        self.live = self.root / "live"
        self.hosts = self.root / "hosts"
        self.work = self.root / ".work"  # the writer's own; deleting it costs only some repeated requests
        self.own_manifest: Manifest | None = None  # while this is the writer

    def __reduce__(self) -> tuple[object, ...]:
        return Lake, (self.path, self.root)

    @cached_property
    def storage(self) -> Storage:
        """Made when it is needed: a parser mostly has no use for a bucket's libraries."""
        return Folder(self.root) if isinstance(self.path, Path) else _bucket(self.root)

    @property
    def manifest(self) -> Manifest:
        return self.own_manifest or Manifest(self.root, self.storage)

    def exists(self) -> bool:
        return self.storage.get(self.marker) is not None

    @property
    def format(self) -> int:
        if (text := self.storage.get(self.marker)) is None:
            raise UsageError(f"{self.path} is no lake. Name one with --lake, or run a crawl first.")
        try:
            return int(json.loads(text)["format"])
        except (ValueError, KeyError, TypeError):
            raise UsageError(f'{self.path}/{MARKER} is damaged. It should read {{"format": {FORMAT}}}.') from None

    def check(self) -> "Lake":
        """Make sure that this is a lake, and one that this program can read."""
        if (version := self.format) > FORMAT:
            raise UsageError(f"{self.path} has format {version}, newer than this program's {FORMAT}. Upgrade linklake.")
        return self

    def live_part(self, table: str, crawl_id: int, name: str | None = None) -> Path:
        return self.live / table / f"{crawl_id:06}_{name or new_name()}.parquet"

    def table_file(self, table: str, crawl_id: int, name: str = "0") -> Path:
        return self.tables / table / f"{crawl_id:06}_{name}.parquet"

    def live_parts(self, table: str, crawl_id: int | None = None) -> list[Path]:
        return self.manifest.files(table, crawl_id)

    def table_files(self, table: str, crawl_id: int | None = None) -> list[Path]:
        return [
            path for path in self.storage.list(self.tables / table, ".parquet") if crawl_id in (None, crawl_of(path))
        ]

    def published(self) -> set[int]:
        """A crawl's row in tables/crawls is the mark that all its other files are in tables/ too."""
        return {crawl_of(path) for path in self.table_files("crawls")}

    def work_folder(self, crawl_id: int) -> Path:
        return self.work / f"{crawl_id:06}"


def new_name() -> str:
    """Names sort by the time when they were made."""
    return f"{time.time_ns():x}{os.urandom(3).hex()}"


def _bucket(root: Path) -> Storage:
    if not find_spec("botocore"):
        raise UsageError('A lake in a bucket needs the extra linklake[s3]. In its folder, run: pip install ".[s3]"')
    from linklake.lake.bucket.storage import Bucket

    return Bucket(root)
