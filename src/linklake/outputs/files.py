"""Files outside the lake that a crawl keeps current. All of them can be made again from the lake."""

from pathlib import Path
from typing import Protocol

from linklake.errors import UsageError
from linklake.frontier.store import Frontier
from linklake.location import require_local


class OutputFiles(Protocol):
    def update(self, frontier: Frontier) -> list[str]:
        """Write what the crawl has found so far, and return any lines for the log."""


def check_folder(folder: Path) -> None:
    require_local(folder)
    if not (nearest := next(path for path in (folder, *folder.parents) if path.exists())).is_dir():
        raise UsageError(f"{nearest} is a file, where a folder is needed. Give another path.")
