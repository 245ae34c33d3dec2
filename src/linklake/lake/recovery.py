"""What a writer does first: clear away what a kill or a power cut left, and bring the format up to date."""

import json

from linklake.lake import parquet
from linklake.lake.layout import FORMAT, Lake
from linklake.lake.manifest import Manifest, crawl_of


def recover(lake: Lake) -> Manifest:
    for folder in (lake.tables, lake.live, lake.hosts):
        lake.storage.delete(folder.rglob(".*.tmp"))
    lake.storage.delete(lake.root.glob(".manifest.json.*.tmp"))
    manifest, is_current = lake.manifest, lake.exists() and lake.format == FORMAT
    if not lake.exists():
        _write_marker(lake)
    manifest.retire_unnamed()
    doubled = []
    if manifest.is_lost and is_current:
        manifest.damaged |= set(map(crawl_of, manifest.sizes))
        doubled = [path for name in _replaced_parts(manifest) for path in manifest.part(name)]
    # Without its logs a crawl starts from its seeds again, and requests only the pages that are not stored.
    logs = [path for crawl in manifest.damaged for log in ("urls", "ahead") for path in manifest.files(log, crawl)]
    manifest.update(remove=doubled + logs)
    if lake.format != FORMAT:
        _write_marker(lake)
    return manifest


def _write_marker(lake: Lake) -> None:
    lake.storage.put(lake.marker, json.dumps({"format": FORMAT}).encode() + b"\n")


def _replaced_parts(manifest: Manifest) -> list[str]:
    """Those whose pages are also in a later part, into which they were merged."""
    seen: set[object] = set()
    replaced = []
    for path in reversed(manifest.files("pages")):
        rows = (row for group in parquet.read(path, ["crawl_id", "url"]) for row in group.to_pylist())
        pages = {hash(tuple(row.values())) for row in rows}
        replaced += [path.name] if pages & seen else []
        seen |= pages
    return replaced
