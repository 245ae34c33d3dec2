"""Merges a running crawl's live files, so that their number grows only with the logarithm of its size.

Files of about one size form a tier. When a tier has enough of them, they become one file of a higher tier.
"""

import math
import time
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from linklake.lake import parquet
from linklake.lake.layout import Lake
from linklake.lake.manifest import PART_TABLES, crawl_of
from linklake.lake.schema import BY_BODY, PAGE_COLUMNS

FILES_PER_TIER = 8
FIRST_TIER_BYTES, FULL_BYTES = 250_000, 100_000_000
# A quick crawl writes large parts and publishes them soon. To merge them first would only slow it down.
LARGE_BYTES, LARGE_AFTER_SECONDS = 1_000_000, 300


class Compaction(NamedTuple):
    tables: tuple[str, ...]
    names: list[str]  # of the files to merge, in each of those tables
    new_name: str


def plan_compactions(lake: Lake, crawl_id: int, parts: Container[str]) -> Iterator[Compaction]:
    """Of the parts with pages, only those with these names may be merged."""
    manifest = lake.manifest
    for tables in (PART_TABLES, ("urls",), ("ahead",)):
        tiers: dict[int, dict[str, int]] = defaultdict(dict)
        for path in manifest.files(tables[-1], crawl_id):
            size = sum(manifest.sizes.get(lake.live / table / path.name, 0) for table in tables)
            is_free = path.name in parts or tables != PART_TABLES
            if is_free and size < FULL_BYTES and (size < LARGE_BYTES or _age(path) > LARGE_AFTER_SECONDS):
                tiers[max(0, math.ceil(math.log(size / FIRST_TIER_BYTES, FILES_PER_TIER)))][path.name] = size
        for sizes in tiers.values():
            if len(sizes) >= FILES_PER_TIER:
                names = list(sizes)[: max(FILES_PER_TIER, FULL_BYTES // max(sizes.values()))]
                yield _compaction(lake, tables, names)


def _compaction(lake: Lake, tables: tuple[str, ...], names: list[str]) -> Compaction:
    """Of those tables in which any of the names has a file."""
    present = (table for table in tables if any(lake.live / table / name in lake.manifest.sizes for name in names))
    return Compaction(tuple(present), names, lake.live_part(tables[-1], crawl_of(Path(names[0]))).name)


def write_compaction(lake: Lake, compaction: Compaction) -> None:
    for table in compaction.tables:
        paths = [path for name in compaction.names if (path := lake.live / table / name).exists()]
        rows = _first_copies(paths) if table in BY_BODY else dict.fromkeys(paths)
        parquet.merge(lake.live / table / compaction.new_name, rows, live=True)


def commit_compaction(lake: Lake, compaction: Compaction) -> None:
    folders = [lake.live / table for table in compaction.tables]
    lake.manifest.update(
        add=[folder / compaction.new_name for folder in folders],
        remove=[folder / name for folder in folders for name in compaction.names],
    )


def remove_pages(lake: Lake, part: str, urls: Container[str]) -> str:
    """Replace a part with one that lacks these pages and their rows. Returns its name."""
    compaction = _compaction(lake, PART_TABLES, [part])
    for path in lake.manifest.part(part):
        rows = None
        if column := PAGE_COLUMNS.get(path.parent.name):
            rows = [row for row, url in enumerate(_column(path, column)) if url not in urls]
        parquet.merge(path.with_name(compaction.new_name), {path: rows}, live=True)
    commit_compaction(lake, compaction)
    return compaction.new_name


def _column(path: Path, name: str) -> Iterator[str]:
    return (value for group in parquet.read(path, [name]) for value in group[0].to_pylist())


def _first_copies(paths: list[Path]) -> dict[Path, list[int] | None]:
    """No file holds a body twice."""
    firsts: dict[str, tuple[Path, int]] = {}
    for path in paths:
        for row, content_hash in enumerate(_column(path, "content_hash")):
            firsts.setdefault(content_hash, (path, row))
    rows = defaultdict(list)
    for path, row in firsts.values():
        rows[path].append(row)
    return dict(rows)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
