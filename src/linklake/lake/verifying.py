"""Checks every file of a lake. A writer does so first, and leaves out what is damaged."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from linklake.lake import snapshots
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.checksums import MISSING, UNREADABLE, from_json, wrong_bytes, wrong_size
from linklake.lake.contents import Contents, without_replaced
from linklake.lake.inventory import Damage, Entry, lost_crawls
from linklake.lake.layout import Lake
from linklake.lake.manifest import Manifest, crawl_of
from linklake.lake.migrations.marker import needs_inventory, needs_manifest
from linklake.lake.schema import FULL_CRAWLS, SITES, SNAPSHOTS, TABLES

RESTORED = "is whole again, but still left out"
# Of the sites that monitor has crawled in full, those whose last such crawl is lost.
DUE_AGAIN = """
    select site, now() as next_full_crawl
    from sites
    where next_full_crawl > now() and not exists (
        select 1 from full_crawls
        where full_crawls.site in (sites.site, sites.redirects_to)
        having count(*) > 0 and not list_contains(?::integer[], max(crawl_id))
    )
"""


def verify(lake: Lake) -> tuple[int, Damage]:
    """The number of files, and the damaged ones. It changes nothing, and a crawl may run meanwhile."""
    inventory, manifest = lake.check().inventory, Manifest(lake.root, lake.storage, thorough=True)
    entries = dict(_checked_tables(lake, trusting=False))
    damage = dict.fromkeys(inventory.left_out(), RESTORED)
    damage |= {path: entry["damage"] for path, entry in entries.items() if "damage" in entry}
    # A writer may have replaced a file meanwhile.
    damage, now = without_replaced(lake, damage), lake.inventory
    damage = {path: problem for path, problem in damage.items() if inventory.entry(path) == now.entry(path)}
    records = {lake.marker: lake.marked_format() is not None}
    records |= {manifest.path: not manifest.is_lost} if needs_manifest(lake) else {}
    records |= {inventory.path: not inventory.is_lost} if needs_inventory(lake) else {}
    damage |= {
        path: UNREADABLE if lake.storage.get(path) is not None else MISSING for path in records if not records[path]
    }
    return len({*entries, *manifest.sizes, *manifest.damage, *records}), damage | manifest.damage | damaged_hosts(lake)


def damaged_hosts(lake: Lake) -> Damage:
    damage = {}
    for path in lake.storage.list(lake.hosts, ".json"):
        try:
            if (text := lake.storage.get(path)) is not None:
                from_json(text)
        except ValueError:
            damage[path] = UNREADABLE
    return damage


def leave_out_damage(lake: Lake, trusting: bool) -> Damage:
    """Note in the inventory what is damaged, and what is whole again. Nothing is deleted, so a copy can be put back."""
    inventory, entries = lake.inventory, dict(_checked_tables(lake, trusting))
    damage = {path: entry["damage"] for path, entry in entries.items() if "damage" in entry}
    if damage.keys() - inventory.left_out().keys():
        for folder in lake.work.glob("[0-9]*"):  # an unfinished crawl's unparsed 304s point into the old files
            shutil.rmtree(folder)
    inventory.update(entries)
    if damage and (inventory.files("full_crawls") or lake.table_files("full_crawls")):
        _forget_full_crawls(lake, damage)
    return damage


def _checked_tables(lake: Lake, trusting: bool) -> Iterator[tuple[Path, Entry]]:
    """Each file's entry as it should be now. `trusting` reads no file that has matched in its present version."""
    inventory, storage, contents = lake.inventory, lake.storage, Contents(lake)
    for table in TABLES:
        present = set(lake.table_files(table))
        # An unfinished crawl's are from an attempt to publish it, and will be written again.
        unrecorded = (
            path for path in present if TABLES[table] in SNAPSHOTS or crawl_of(path) not in contents.unfinished_crawls
        )
        for path in sorted({*inventory.files(table), *unrecorded, *contents.never_recorded(table)}):
            entry, problem = inventory.entry(path).copy(), None
            is_trusted = entry.pop("damage", None) is None and trusting
            try:
                if path not in present:
                    raise FileNotFoundError
                version, problem = storage.version(path), wrong_size(storage.size(path), entry.get("size"))
                if not (problem or (is_trusted and entry.get("checked") == version)):
                    problem = wrong_bytes(storage, path, entry.get("crc32"))
                if not problem:
                    entry = entry | {"checked": version} if entry else inventory.new_entry(path)
            except FileNotFoundError:
                problem = MISSING
            yield path, entry | {"damage": problem} if problem else entry


def _forget_full_crawls(lake: Lake, damage: Damage) -> None:
    """So that monitor compares no site with a crawl that is lost, and crawls it again at once."""
    lost, is_itself_lost = sorted(lost_crawls(damage)), any(path.parent.name == "full_crawls" for path in damage)
    with open_database() as connection:
        catalog, of_lost = Catalog(lake, connection), "crawl_id in (select unnest(?::integer[]))"
        if is_itself_lost or catalog.execute(f"from full_crawls where {of_lost} limit 1", [lost]).fetchall():
            snapshots.amend(catalog, SITES, ["site"], catalog.query(DUE_AGAIN, [lost]).to_arrow_table())
            left = catalog.query(f"from full_crawls where not {of_lost}", [lost]).to_arrow_table()
            snapshots.replace(lake, FULL_CRAWLS, [left])
