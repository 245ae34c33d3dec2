"""0.html, 1.html and so on, and index.txt, for `linklake save`."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.store import Frontier
from linklake.lake import parquet
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.layout import Lake
from linklake.lake.storage import atomic, write_text
from linklake.outputs.files import check_folder

TIME = "%Y-%m-%d_%H:%M:%S"
ENTRY = f"strftime(fetched_at, '{TIME} ') || url"


class SavedPages:
    def __init__(self, folder: Path) -> None:
        check_folder(folder)
        self.folder, self.index = folder, folder / "index.txt"
        self.written = 0

    def files(self) -> list[Path]:
        return [path for path in self.folder.glob("*") if re.fullmatch(r"[0-9]+\.html|index\.txt", path.name)]

    def check_ours(self, lake: Lake) -> None:
        """Make sure that the files that will be overwritten hold nothing but what is in the lake."""
        if not (files := self.files()):
            return
        foreign = files
        if lake.exists():
            with open_database() as connection:
                catalog = Catalog(lake.check(), connection)
                known = catalog.execute(f"select sha256(body) from bodies union select {ENTRY} from all_pages")
                contents = {content for (content,) in known.fetchall()}
            foreign = [path for path in files if not (path.is_file() and contents >= self._contents(path))]
        if foreign:
            raise UsageError(f"{min(foreign)} would be overwritten, and is not from {lake.path}. Give another folder.")

    def update(self, frontier: Frontier) -> list[str]:
        pages = frontier.numbered_pages()
        if len(pages) == self.written:
            return []
        self.folder.mkdir(parents=True, exist_ok=True)
        wanted: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, (*_, part, content_hash) in enumerate(pages[self.written :], self.written):
            wanted[part][content_hash].append(number)
        for part, numbers in wanted.items():
            for group in parquet.read(frontier.lake.live / "bodies" / part):
                for content_hash, body in zip(group["content_hash"].to_pylist(), group["body"], strict=True):
                    for number in numbers.get(content_hash, ()):
                        with atomic(self.folder / f"{number}.html") as temporary:
                            temporary.write_bytes(body.as_py())
        lines = (f"{number}.html {time:{TIME}} {url}\n" for number, (url, time, *_) in enumerate(pages))
        write_text(self.index, "".join(lines))
        if not self.written:
            self._tidy(len(pages))
        self.written = len(pages)
        return []

    def _tidy(self, count: int) -> None:
        """Delete what is left of an earlier crawl, and what a kill left half written."""
        surplus = [path for path in self.files() if path != self.index and int(path.stem) >= count]
        for path in [*surplus, *self.folder.glob(".[0-9]*.html.*.tmp"), *self.folder.glob(".index.txt.*.tmp")]:
            path.unlink()

    def _contents(self, path: Path) -> set[str]:
        if path == self.index:
            return {line.partition(" ")[2] for line in path.read_text(encoding="utf-8", errors="replace").splitlines()}
        return {hashlib.sha256(path.read_bytes()).hexdigest()}
