"""The manifest names the live files that count, and is replaced in one step.

So many files can give way to one under a reader, and a file that is not whole is simply left out.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from linklake.lake.checksums import cheap_to_read, from_json, to_json, wrong_bytes, wrong_size
from linklake.lake.holds import Hold, held_versions, keep_version
from linklake.lake.schema import LIVE_TABLES
from linklake.lake.storage import Storage

# A part is a file of `pages`, and the files of that name in the other tables for which it has rows.
PART_TABLES = ("bodies", "contents", "links", "records", "requests", "site_files", "pages")


def crawl_of(path: Path) -> int:
    """A file's name starts with the number of the crawl that wrote it."""
    return int(path.name.partition("_")[0])


class Manifest:
    """`thorough` reads all its files to check them, and not only as many as a query has time for."""

    def __init__(self, root: Path, storage: Storage, thorough: bool = False) -> None:
        self.path, self.live, self.storage = root / "manifest.json", root / "live", storage
        self.sizes: dict[Path, int] = {}
        self.damage: dict[Path, str] = {}  # what is wrong with each file that is not whole
        self.is_lost = False  # then the files are as they were found
        self._checksums: dict[Path, int] = {}
        self._retired: set[Path] = set()
        self._lock = threading.RLock()
        self._hold: Hold | None = None
        text = self._read()
        while not self._load(text, thorough) and text != (text := self._read()):
            pass  # a writer may have replaced the file that is missing

    def files(self, table: str, crawl_id: int | None = None) -> list[Path]:
        with self._lock:
            return sorted(
                path for path in self.sizes if path.parent.name == table and crawl_id in (None, crawl_of(path))
            )

    def part(self, name: str) -> list[Path]:
        """The files of the part with this name."""
        return [path for table in PART_TABLES if (path := self.live / table / name) in self.sizes]

    def update(self, add: Collection[Path] = (), remove: Collection[Path] = ()) -> None:
        """For the writer alone."""
        with self._lock:
            gone = set(remove)
            sizes = {path: size for path, size in self.sizes.items() if path not in gone}
            sizes |= {path: self.storage.size(path) for path in add}
            checksums = {path: self._checksums[path] for path in sizes if path in self._checksums and path not in add}
            checksums |= {path: self.storage.checksum(path) for path in sizes if path not in checksums}
            keep_version(self.path)
            self.storage.put(self.path, to_json({"live": _by_name(sizes), "crc32": _by_name(checksums)}))
            self.sizes, self._checksums = sizes, checksums
            self._retired = (self._retired | gone) - sizes.keys()
            held = {path for text in held_versions(self.path) for path in self._parse(text)[0] or ()}
            self.storage.delete(self._retired - held)
            self._retired &= held

    def take_over(self) -> None:
        """Be the writer's. The next update deletes what an earlier writer replaced, or did not get to name."""
        self._hold, self._retired = None, set(self._found()) - self.sizes.keys()

    def _read(self) -> bytes | None:
        while True:
            self._hold, text = Hold(self.path), self.storage.get(self.path)
            if self._hold.is_current():
                return text

    def _parse(self, text: bytes | None) -> tuple[dict[Path, int] | None, dict[Path, int]]:
        """The sizes, unless it is damaged, and such checksums as it has."""
        try:
            stored = from_json(text)
            sizes, checksums = (
                {self.live / name: value for name, value in named.items()}
                for named in (stored["live"], stored.get("crc32", {}))
            )
        except (ValueError, KeyError, AttributeError):
            return None, {}
        return sizes, checksums

    def _load(self, text: bytes | None, thorough: bool) -> bool:
        """Returns whether all is whole."""
        sizes, self._checksums = self._parse(text)
        self.is_lost, self.sizes, self.damage = sizes is None, {}, {}
        named: Mapping[Path, int | None] = dict.fromkeys(self._found()) if sizes is None else sizes
        whole = self.storage.whole_sizes(named)
        to_read = whole.keys() if thorough else self._checksums.keys() & cheap_to_read(self.storage, whole)
        for group in _groups(named):
            if (
                self.is_lost
                and group[0].parent.name in PART_TABLES
                and self.live / "pages" / group[0].name not in named
            ):
                continue  # its pages are written last
            for path in group:
                problem = wrong_size(whole[path], named[path]) if path in whole else "is missing or torn"
                if not problem and path in to_read:
                    problem = wrong_bytes(self.storage, path, self._checksums.get(path))
                self.damage |= {path: problem} if problem else {}
            if self.damage.keys().isdisjoint(group):
                self.sizes |= {path: whole[path] for path in group}
        return not self.damage

    def _found(self) -> list[Path]:
        return [path for table in LIVE_TABLES for path in self.storage.list(self.live / table, ".parquet")]


def _by_name(values: Mapping[Path, int]) -> dict[str, int]:
    return {f"{path.parent.name}/{path.name}": value for path, value in values.items()}


def _groups(paths: Iterable[Path]) -> Iterable[list[Path]]:
    """The files that count together or not at all."""
    groups: dict[object, list[Path]] = defaultdict(list)
    for path in paths:
        groups[path.name if path.parent.name in PART_TABLES else path].append(path)
    return groups.values()
