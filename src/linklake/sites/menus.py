"""Finds the menus of pages that do not mark theirs, as the text that most pages of a section share."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse
from pathlib import Path

from linklake.frontier.store import Frontier
from linklake.lake import parquet
from linklake.lake.catalog import ALL_COLUMNS, scan, statement
from linklake.parse.text import text_hash


class Menus:
    def __init__(self, frontier: Frontier, parts: Sequence[Path]) -> None:
        self.frontier, self.catalog, self.bodies = frontier, frontier.catalog, frontier.lake.live / "bodies"
        bodies = scan((self.bodies / part.name for part in parts), options=f"{ALL_COLUMNS}, filename = true")
        query = statement("sites/menus", pages=frontier.settled_pages(parts), bodies=bodies)
        with self.catalog.joining_as_written():
            (self.count,) = self.catalog.execute(f"create or replace temp table _menus as {query}").fetchall()[0]

    def main_hashes(self, parts: Sequence[Path]) -> dict[str, str | None]:
        """By URL, the hash of the text without menus, for those pages in these live parts that have any."""
        if not self.count:
            return {}
        found = self.catalog.execute(f"""
            select content_hash, url, list(section order by section)
            from (
                select content_hash, url, hash(unnest(_sections_of(url))) as section
                from {scan(parts, options=ALL_COLUMNS)} where kind = 'html' and main_hash = text_hash
            )
            semi join _menus using (section)
            group by all
        """).fetchall()
        wanted = list({section for *_, sections in found for section in sections})
        blocks = dict(self.catalog.execute("from _menus where section in (select unnest(?))", [wanted]).fetchall())
        menus = {key: {b for section in key for b in blocks[section]} for key in {tuple(row[2]) for row in found}}
        pages: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
        for content_hash, url, sections in found:
            pages[content_hash].append((url, menus[tuple(sections)]))
        hashes = {}
        for part in parts if pages else ():
            for group in parquet.read(self.bodies / part.name, ["content_hash", "text"]):
                for content_hash, text in zip(group["content_hash"].to_pylist(), group["text"], strict=True):
                    for url, menu in pages.pop(content_hash, ()):
                        hashes[url] = text_hash("\n".join(filterfalse(menu.__contains__, text.as_py().split("\n"))))
        return hashes
