"""Where things are in a lake. A file's name starts with the number of the crawl that wrote it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linklake.errors import UsageError

FORMAT = 1


class Lake:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("LINKLAKE_LAKE") or "data/lake").expanduser().resolve()
        self.marker = self.path / "lake.json"
        self.tables = self.path / "tables"
        self.live = self.path / "live"
        self.hosts = self.path / "hosts"
        self.work = self.path / ".work"  # the writer's own; deleting it costs only some repeated requests
        self.lock = self.path / ".lock"

    def check(self) -> "Lake":
        """Make sure that this is a lake, and one that this program can read."""
        try:
            version = int(json.loads(self.marker.read_bytes())["format"])
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{self.path} is no lake. Name one with --lake, or run a crawl first.") from None
        except (ValueError, KeyError, TypeError):
            raise UsageError(f'{self.marker} is damaged. It should read {{"format": {FORMAT}}}.') from None
        if version > FORMAT:
            raise UsageError(f"{self.path} has format {version}, newer than this program's {FORMAT}. Upgrade linklake.")
        return self

    def live_part(self, table: str, crawl_id: int, name: str) -> Path:
        return self.live / table / f"{crawl_id:06}_{name}.parquet"

    def table_file(self, table: str, crawl_id: int, name: str = "0") -> Path:
        return self.tables / table / f"{crawl_id:06}_{name}.parquet"

    def live_parts(self, table: str, crawl_id: int | None = None) -> list[Path]:
        return _files_in(self.live / table, crawl_id)

    def table_files(self, table: str, crawl_id: int | None = None) -> list[Path]:
        return _files_in(self.tables / table, crawl_id)

    def published(self) -> set[int]:
        """A crawl's row in tables/crawls is the mark that all its other files are in tables/ too."""
        return {crawl_of(path) for path in self.table_files("crawls")}

    def published_files(self, table: str) -> list[Path]:
        """A table's files but those of an unfinished crawl, which may yet publish again."""
        unfinished = set(map(crawl_of, self.live_parts("crawls"))) - self.published()
        return [path for path in self.table_files(table) if crawl_of(path) not in unfinished]

    def work_folder(self, crawl_id: int) -> Path:
        return self.work / f"{crawl_id:06}"


def crawl_of(path: Path) -> int:
    return int(path.name.partition("_")[0])


def _files_in(folder: Path, crawl_id: int | None) -> list[Path]:
    return sorted(folder.glob("[0-9]*.parquet" if crawl_id is None else f"{crawl_id:06}_*.parquet"))


@contextmanager
def atomic(path: Path, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` if the block ends well. `durable` outlasts a power cut."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield temporary
        if durable:
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = False) -> None:
    with atomic(path, durable) as temporary:
        temporary.write_text(text, encoding="utf-8")
