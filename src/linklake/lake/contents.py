"""The files that count at one moment, whatever a writer does meanwhile."""

from functools import cache
from pathlib import Path

from linklake.lake.layout import Lake
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import BY_BODY, SNAPSHOTS, TABLES


class Contents:
    """`since` leaves out the published crawls with a lower number, so that their files are not even opened."""

    def __init__(self, lake: Lake, since: int = 0) -> None:
        self.since = since
        # In this order, since a crawl is published before the manifest drops its live files.
        live, self.lake, self.published_crawls = list(lake.manifest.sizes), lake, lake.published()
        self._live = sorted(path for path in live if crawl_of(path) not in self.published_crawls)
        self.unfinished_crawls = set(map(crawl_of, self._live))
        self._table_files = cache(lake.table_files)  # in a bucket, each listing is a call

    def live(self, table: str) -> list[Path]:
        return [path for path in self._live if path.parent.name == table]

    def published(self, table: str) -> list[Path]:
        files = self._table_files(table)
        if TABLES[table] in SNAPSHOTS:
            return files[-1:]
        if table in BY_BODY:
            return [path for path in files if crawl_of(path) not in self.unfinished_crawls]
        return [path for path in files if self.since <= (number := crawl_of(path)) and number in self.published_crawls]
