"""What a writer does first: clear away what a kill or a power cut left, check the files, and migrate the lake."""

from linklake.lake import crawls, parquet
from linklake.lake.inventory import NAME
from linklake.lake.layout import Lake
from linklake.lake.manifest import Manifest, crawl_of
from linklake.lake.migrations import rewriting
from linklake.lake.migrations.marker import needs_manifest, write_marker
from linklake.lake.verifying import damaged_hosts, leave_out_damage


def recover(lake: Lake, trusting: bool) -> None:
    for folder in (lake.tables, lake.live, lake.hosts):
        lake.storage.delete(folder.rglob(".*.tmp"))
    lake.storage.delete(
        path for name in ("manifest.json", "views.sql", NAME) for path in lake.root.glob(f".{name}.*.tmp")
    )
    had_manifest = lake.exists() and needs_manifest(lake)
    if lake.marked_format() is None:
        write_marker(lake)
    rewriting.begin(lake)
    lake.own_manifest = manifest = Manifest(lake.root, lake.storage, thorough=True)
    manifest.take_over()
    damaged, doubled = set(map(crawl_of, manifest.damage)), []
    if manifest.is_lost and had_manifest:
        damaged |= set(map(crawl_of, manifest.sizes))
        doubled = [path for name in _replaced_parts(manifest) for path in manifest.part(name)]
    # Without its logs a crawl starts from its seeds again, and requests only the pages that are not stored.
    logs = [path for crawl in damaged for log in ("urls", "ahead") for path in manifest.files(log, crawl)]
    # One that has lost its own row goes on only if the next crawl gets its number.
    known = {*map(crawl_of, manifest.files("crawls")), crawls.next_id(lake)}
    manifest.update(remove=doubled + logs + [path for path in manifest.sizes if crawl_of(path) not in known])
    lake.storage.delete(damaged_hosts(lake))
    lake.own_inventory = lake.inventory
    lake.damage = manifest.damage | leave_out_damage(lake, trusting)
    rewriting.finish(lake)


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
