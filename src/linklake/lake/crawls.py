"""A crawl's own row: live while it is unfinished, and in tables/ as the mark that it is published."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from linklake.lake import parquet
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.manifest import PART_TABLES, crawl_of
from linklake.lake.migrations.marker import is_current
from linklake.lake.migrations.rows import read_crawl
from linklake.lake.schema import CRAWLS

UNFINISHED = ("running", "paused")


def now() -> datetime:
    return datetime.now(UTC)


@dataclass
class CrawlRecord:
    crawl_id: int
    kind: str
    seeds: list[str]
    settings: str
    started_at: datetime = field(default_factory=now)
    finished_at: datetime | None = None
    state: str = "running"
    stop_reason: str | None = None
    seed_inputs: list[str] | None = None
    seed_urls: list[str | None] | None = None
    seed_domains: list[str | None] | None = None
    seed_expected: list[str | None] | None = None
    unknown_headers: list[str] | None = None

    @property
    def stored_settings(self) -> dict[str, Any]:
        return dict(json.loads(self.settings))

    def save(self, lake: Lake, state: str, stop_reason: str | None = None) -> None:
        self.state, self.stop_reason = state, stop_reason
        self.finished_at = None if state in UNFINISHED else now()
        rows = [parquet.from_rows(CRAWLS, [asdict(self)])]
        if state in UNFINISHED:
            parquet.write(path := lake.live_part("crawls", self.crawl_id), CRAWLS, rows, live=True)
            lake.manifest.update(add=[path], remove=lake.live_parts("crawls", self.crawl_id))
        else:
            path = lake.table_file("crawls", self.crawl_id)
            others = [file for table in (*PART_TABLES, "urls") for file in lake.table_files(table, self.crawl_id)]
            with lake.changing([*others, path]):
                parquet.write(path, CRAWLS, rows)


def unfinished(lake: Lake) -> list[CrawlRecord]:
    contents = Contents(lake)  # which keeps the files until they are read
    last = {crawl_of(path): path for path in contents.live("crawls")}
    return list(_read(lake, last.values()))


def latest(lake: Lake) -> CrawlRecord | None:
    """The newest crawl that did not fail."""
    contents = Contents(lake)
    newest_first = sorted([*contents.live("crawls"), *contents.published("crawls")], key=crawl_of)[::-1]
    return next((crawl for crawl in _read(lake, newest_first) if crawl.state != "failed"), None)


def _read(lake: Lake, paths: Iterable[Path]) -> Iterator[CrawlRecord]:
    read = (lambda path: next(parquet.read(path))) if is_current(lake) else read_crawl
    return (CrawlRecord(**read(path).to_pylist()[0]) for path in paths)


def next_id(lake: Lake) -> int:
    return 1 + max([lake.inventory.last_crawl, *lake.published(), *map(crawl_of, lake.live_parts("crawls"))])
