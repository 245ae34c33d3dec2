"""The inventory, checksums.json, has the size and checksum of each file in tables/.

A file is taken out of it before it is replaced or deleted, and put in after it is written. So a kill leaves no file
that looks damaged, only one without an entry, which counts as it is until the next writer makes one.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypedDict

from linklake.lake.checksums import MISSING, cheap_to_read, from_json, to_json, wrong_bytes, wrong_size
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import FORMAT
from linklake.lake.storage import Storage

NAME = "checksums.json"
ESSENTIAL = ("crawls", "pages", "links", "urls")  # without one of its files, a crawl would seem to have found less

Damage = dict[Path, str]  # what is wrong with each file


class Entry(TypedDict, total=False):
    size: int
    crc32: int
    checked: str  # the storage's version of the file when it last matched
    damage: str  # what a writer found wrong with it. It is left out since.


class Inventory:
    def __init__(self, root: Path, storage: Storage) -> None:
        self.path, self.tables, self.storage = root / NAME, root / "tables", storage
        self.text = storage.get(self.path)
        stored = _parsed(self.text)
        self.is_lost = not stored
        self.format: int = stored.get("format", FORMAT)
        self.last_crawl: int = stored.get("last_crawl", 0)  # no number is given twice, even if its crawl is lost
        self._entries: dict[str, dict[str, Entry]] = stored.get("tables", {})  # shared, so never changed in place

    def files(self, table: str) -> list[Path]:
        return [self.tables / table / name for name in self._entries.get(table, ())]

    def entry(self, path: Path) -> Entry:
        return self._entries.get(path.parent.name, {}).get(path.name, {})

    def left_out(self) -> Damage:
        return {
            self.tables / table / name: entry["damage"]
            for table, entries in self._entries.items()
            for name, entry in entries.items()
            if "damage" in entry
        }

    def quick_check(self, paths: Iterable[Path], present: Collection[Path]) -> Damage:
        """Checks that the files are there with their sizes, and as many checksums as a query has time for."""
        found: dict[Path, str | None] = {}
        unchecked = {}
        for path in paths:
            entry, found[path] = self.entry(path), MISSING
            with suppress(FileNotFoundError):
                if path in present:
                    if entry["checked"] != self.storage.version(path):
                        unchecked[path] = entry["size"]
                    found[path] = wrong_size(self.storage.size(path), entry["size"])
        for path in cheap_to_read(self.storage, unchecked):
            found[path] = found[path] or wrong_bytes(self.storage, path, self.entry(path)["crc32"])
        return {path: problem for path, problem in found.items() if problem}

    def new_entry(self, path: Path) -> Entry:
        storage = self.storage
        return {"size": storage.size(path), "checked": storage.version(path), "crc32": storage.checksum(path)}

    def update(self, changes: dict[Path, Entry]) -> None:
        """For the writer alone. An empty entry takes its file out."""
        changes = {path: entry for path, entry in changes.items() if entry != self.entry(path)}
        if not (changes or self.is_lost):
            return
        entries = {table: dict(named) for table, named in self._entries.items()}
        for path, entry in changes.items():
            entries.setdefault(path.parent.name, {})[path.name] = entry
            if not entry:
                del entries[path.parent.name][path.name]
        last = max([self.last_crawl, *(crawl_of(path) for path in changes if path.parent.name == "crawls")])
        self.storage.put(self.path, to_json({"format": self.format, "last_crawl": last, "tables": entries}))
        self._entries, self.last_crawl, self.is_lost = entries, last, False

    @contextmanager
    def changing(self, paths: Collection[Path]) -> Iterator[None]:
        """For a block that writes, replaces or deletes these files."""
        self.storage.delete(path for path in paths if "damage" in self.entry(path))  # or they would count again
        self.update({path: {} for path in paths})
        yield
        folders = {path.parent for path in paths}
        present = {path for folder in folders for path in self.storage.list(folder, ".parquet")}
        self.update({path: self.new_entry(path) for path in paths if path in present})


def lost_crawls(damage: Iterable[Path]) -> set[int]:
    """Those that are left out whole for these files in tables/."""
    return {crawl_of(path) for path in damage if path.parent.name in ESSENTIAL}


@lru_cache(maxsize=2)
def _parsed(text: bytes | None) -> dict[str, Any]:
    with suppress(ValueError):
        if (stored := from_json(text)).keys() == {"format", "last_crawl", "tables"}:
            return stored
    return {}
