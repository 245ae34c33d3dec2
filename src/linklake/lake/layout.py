"""Where things are in a lake."""

import glob
import json
import os
import re
import time
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from linklake.errors import UsageError
from linklake.lake.bucket.paths import new_cache
from linklake.lake.folder import MARKER, Folder
from linklake.lake.inventory import Damage, Inventory
from linklake.lake.manifest import Manifest, crawl_of
from linklake.lake.schema import FORMAT
from linklake.lake.storage import Storage
from linklake.location import Location, read_location, split_url

DEFAULT_LAKE = "data/lake"


class Lake:
    """`path` is where it is, for people. Its files are named by paths under `root`: see storage.py.

    With `skips_damage`, a query leaves out damaged files as a writer would, and does not fail for them.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, root: Path | None = None, skips_damage: bool = False
    ) -> None:
        self.skips_damage = skips_damage
        self.path: Location = read_location(path or os.environ.get("LINKLAKE_LAKE") or DEFAULT_LAKE)
        if isinstance(self.path, Path):
            self.path = self.root = self.path.expanduser().resolve()
            if re.search("[\ud800-\udfff]", str(self.path)):
                raise UsageError(f"{str(self.path)!a} is not UTF-8, which DuckDB needs. Give --lake another folder.")
        else:
            self.root = root or new_cache().joinpath(*split_url(self.path))
        if "\\" in str(self.path) and glob.has_magic(str(self.path)):  # it then takes the backslash for a slash
            raise UsageError(f"DuckDB cannot read {self.path}, which has both a backslash and one of ? * [. Rename it.")
        self.marker = self.root / MARKER
        self.tables = self.root / "tables"
        self.live = self.root / "live"
        self.hosts = self.root / "hosts"
        self.work = self.root / ".work"  # the writer's own; deleting it costs only some repeated requests
        self.own_manifest: Manifest | None = None  # while this is the writer
        self.own_inventory: Inventory | None = None
        self.damage: Damage = {}  # what the writer found when it began

    def __reduce__(self) -> tuple[object, ...]:
        return Lake, (self.path, self.root)

    @cached_property
    def storage(self) -> Storage:
        """Made when it is needed: a parser mostly has no use for a bucket's libraries."""
        return Folder(self.root) if isinstance(self.path, Path) else _bucket(self.root)

    @property
    def manifest(self) -> Manifest:
        return self.own_manifest or Manifest(self.root, self.storage)

    @property
    def inventory(self) -> Inventory:
        return self.own_inventory or Inventory(self.root, self.storage)

    def changing(self, paths: Collection[Path]) -> AbstractContextManager[None]:
        """Keeps the inventory true around a block that writes, replaces or deletes these files in tables/."""
        return self.own_inventory.changing(paths) if self.own_inventory else nullcontext()

    def exists(self) -> bool:
        return self.storage.get(self.marker) is not None or not self.inventory.is_lost

    def marked_format(self) -> int | None:
        try:
            return int(json.loads(self.storage.get(self.marker) or b"")["format"])
        except (ValueError, KeyError, TypeError):
            return None

    @property
    def format(self) -> int:
        if (marked := self.marked_format()) is not None:
            return marked
        if not (inventory := self.inventory).is_lost:
            return inventory.format
        if not self.exists():
            raise UsageError(f"{self.path} is no lake. Name one with --lake, or run a crawl first.")
        from linklake.lake.migrations.marker import likely_format  # which imports this module

        raise UsageError(f'{self.path}/{MARKER} is damaged. It should read {{"format": {likely_format(self)}}}.')

    def check(self) -> "Lake":
        """Make sure that this is a lake, and one that this program can read."""
        if (version := self.format) > FORMAT:
            raise UsageError(f"{self.path} has format {version}, newer than this program's {FORMAT}. Upgrade linklake.")
        return self

    def live_part(self, table: str, crawl_id: int, name: str | None = None) -> Path:
        return self.live / table / f"{crawl_id:06}_{name or new_name()}.parquet"

    def table_file(self, table: str, crawl_id: int, name: str = "0") -> Path:
        path = self.tables / table / f"{crawl_id:06}_{name}.parquet"
        return self.storage.usable_path(path) if self.own_manifest else path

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
