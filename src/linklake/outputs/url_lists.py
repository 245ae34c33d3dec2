"""done.txt and todo.txt, for `linklake urls`."""

from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.store import Frontier
from linklake.lake.layout import Lake
from linklake.lake.storage import atomic
from linklake.outputs.files import check_folder

LISTS = {"done.txt": "fetched", "todo.txt": "pending"}


class UrlLists:
    def __init__(self, folder: Path, lake: Lake) -> None:
        check_folder(folder)
        self.folder = folder
        for path in (folder / name for name in LISTS):
            if path.exists() and not lake.exists():
                raise UsageError(f"{path} is there already, and no crawl in {lake.path} wrote it. Give another --out.")

    def update(self, frontier: Frontier) -> list[str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, state in LISTS.items():
            with atomic(self.folder / name) as temporary, temporary.open("w", encoding="utf-8") as file:
                file.writelines(f"{url}\n" for url in frontier.urls_in_scope(state))
        return []
