"""Where things are in a lake."""

import json
import os
import time
from pathlib import Path

from linklake.errors import UsageError
from linklake.lake.manifest import Manifest, crawl_of
from linklake.lake.storage import Folder

FORMAT = 2


class Lake:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("LINKLAKE_LAKE") or "data/lake").expanduser().resolve()
        self.marker = self.path / "lake.json"
        self.tables = self.path / "tables"
        self.live = self.path / "live"
        self.hosts = self.path / "hosts"
        self.work = self.path / ".work"  # the writer's own; deleting it costs only some repeated requests
        self.lock = self.path / ".lock"
        self.storage = Folder(self.marker)
        self.own_manifest: Manifest | None = None  # while this is the writer

    def __reduce__(self) -> tuple[object, ...]:
        return Lake, (self.path,)

    @property
    def manifest(self) -> Manifest:
        return self.own_manifest or Manifest(self.path, self.storage)

    @property
    def format(self) -> int:
        try:
            return int(json.loads(self.marker.read_bytes())["format"])
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{self.path} is no lake. Name one with --lake, or run a crawl first.") from None
        except (ValueError, KeyError, TypeError):
            raise UsageError(f'{self.marker} is damaged. It should read {{"format": {FORMAT}}}.') from None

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
