"""The manifest names the live files that count, and is replaced in one step.

So many files can give way to one under a reader, and a file that is not whole is simply left out.
"""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from linklake.lake.schema import LIVE_TABLES
from linklake.lake.storage import Storage

# A part is a file of `pages`, and the files of that name in the other tables for which it has rows.
PART_TABLES = ("bodies", "contents", "links", "records", "requests", "pages")
# While there are readers, files that are no longer named stay this long, or less long if they are many.
KEEP_SECONDS, MOST_KEPT, LEAST_SECONDS = 60, 100, 2


def crawl_of(path: Path) -> int:
    """A file's name starts with the number of the crawl that wrote it."""
    return int(path.name.partition("_")[0])


class Manifest:
    def __init__(self, root: Path, storage: Storage) -> None:
        self.path, self.live, self.storage = root / "manifest.json", root / "live", storage
        self.sizes: dict[Path, int] = {}
        self.damaged: set[int] = set()  # the crawls that have lost a file
        self.is_lost = False  # as in format 1, which had none: the files are as they were found
        self._retired: dict[Path, float] = {}
        self._lock = threading.RLock()
        text = storage.get(self.path)
        while not self._load(text) and text != (text := storage.get(self.path)):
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
            named = {f"{path.parent.name}/{path.name}": size for path, size in sizes.items()}
            self.storage.put(self.path, json.dumps({"live": named}).encode())
            self.sizes = sizes
            self._retired |= dict.fromkeys(gone, time.time())
            self._retired = {path: since for path, since in self._retired.items() if path not in sizes}
            self.delete_retired()

    def retire_unnamed(self) -> None:
        """Deal with what an earlier writer replaced, or did not get to name."""
        since = self.path.stat().st_mtime if self.path.exists() else 0.0
        self._retired |= {path: since for path in self._found() if path not in self.sizes}

    def delete_retired(self) -> None:
        with self._lock:
            due = sorted(self._retired, key=self._retired.__getitem__, reverse=True)
            if due and self.storage.has_readers():
                ages = ((number, path, time.time() - self._retired[path]) for number, path in enumerate(due))
                due = [
                    path for number, path, age in ages if age > (KEEP_SECONDS if number < MOST_KEPT else LEAST_SECONDS)
                ]
            self.storage.delete(due)
            for path in due:
                del self._retired[path]

    def _load(self, text: bytes | None) -> bool:
        """Returns whether all is whole."""
        named: dict[Path, int | None]
        try:
            named = {self.live / name: size for name, size in json.loads(text or b"")["live"].items()}
            self.is_lost = False
        except (ValueError, KeyError, TypeError):
            named, self.is_lost = dict.fromkeys(self._found()), True
        self.sizes, self.damaged = {}, set()
        whole = self.storage.whole_sizes(named)
        for group in _groups(named):
            if (
                self.is_lost
                and group[0].parent.name in PART_TABLES
                and self.live / "pages" / group[0].name not in named
            ):
                continue  # its pages are written last
            if all(path in whole and named[path] in (whole[path], None) for path in group):
                self.sizes |= {path: whole[path] for path in group}
            else:
                self.damaged.add(crawl_of(group[0]))
        return not self.damaged

    def _found(self) -> list[Path]:
        return [path for table in LIVE_TABLES for path in self.storage.list(self.live / table, ".parquet")]


def _groups(paths: Iterable[Path]) -> Iterable[list[Path]]:
    """The files that count together or not at all."""
    groups: dict[object, list[Path]] = defaultdict(list)
    for path in paths:
        groups[path.name if path.parent.name in PART_TABLES else path].append(path)
    return groups.values()
