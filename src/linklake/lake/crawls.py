"""A crawl's own row: live while it is unfinished, and in tables/ as the mark that it is published."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from linklake.lake import parquet
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake
from linklake.lake.manifest import crawl_of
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
            parquet.write(lake.table_file("crawls", self.crawl_id), CRAWLS, rows)


def unfinished(lake: Lake) -> list[CrawlRecord]:
    last = {crawl_of(path): path for path in Contents(lake).live("crawls")}
    return list(map(_read, last.values()))


def latest(lake: Lake) -> CrawlRecord | None:
    """The newest crawl that did not fail."""
    newest_first = sorted([*lake.live_parts("crawls"), *lake.table_files("crawls")], key=crawl_of)[::-1]
    return next((crawl for crawl in map(_read, newest_first) if crawl.state != "failed"), None)


def _read(path: Path) -> CrawlRecord:
    return CrawlRecord(**next(parquet.read(path)).to_pylist()[0])


def next_id(lake: Lake) -> int:
    return 1 + max(map(crawl_of, [*lake.table_files("crawls"), *lake.live_parts("crawls")]), default=0)
