"""done.txt and todo.txt, for `linklake urls`."""

from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.store import CHUNK, Frontier
from linklake.lake.layout import Lake, atomic
from linklake.outlets.outlet import check_folder

LISTS = {"done.txt": "fetched", "todo.txt": "pending"}


class UrlLists:
    def __init__(self, folder: Path, lake: Lake) -> None:
        check_folder(folder)
        self.folder = folder
        for path in (folder / name for name in LISTS):
            if path.exists() and not lake.marker.exists():
                raise UsageError(f"{path} is there already, and no crawl in {lake.path} wrote it. Give another --out.")

    def update(self, frontier: Frontier) -> list[str]:
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, state in LISTS.items():
            query = f"select url, host from frontier where state = '{state}' and not listing order by depth, turn, url"
            with atomic(self.folder / name) as temporary, temporary.open("w", encoding="utf-8") as file:
                result = frontier.db.execute(query)
                while rows := result.fetchmany(CHUNK):
                    file.writelines(f"{url}\n" for url, host in rows if frontier.rules.scope.covers(url, host))
        return []
