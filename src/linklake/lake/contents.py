"""The files that count at one moment, whatever a writer does meanwhile. All that reads the lake gets its files here."""

from collections.abc import Iterable
from pathlib import Path

from linklake.errors import CrawlError
from linklake.lake.checksums import MISSING
from linklake.lake.inventory import ESSENTIAL, Damage, lost_crawls
from linklake.lake.layout import Lake
from linklake.lake.manifest import crawl_of
from linklake.lake.schema import BY_BODY, SNAPSHOTS, TABLES
from linklake.lake.storage import Kept

# Without the first, a crawl is in no view.
BY_CRAWL = ("crawls", "pages", "links", "urls", "requests", "site_files", "records")


class Contents:
    """`since` leaves out the published crawls with a lower number, so that their files are not even opened.

    What a writer has found damaged is left out. Damage that none has found yet is an error.
    """

    def __init__(self, lake: Lake, since: int = 0) -> None:
        self.lake, self.since, self._inventory = lake, since, lake.inventory
        # In this order, since a crawl is published before the manifest drops its live files.
        self._manifest = lake.manifest  # kept, so that its files are
        live, self._listed = list(self._manifest.sizes), {"crawls": lake.table_files("crawls")}
        self.published_crawls = set(map(crawl_of, self._listed["crawls"]))
        self._live = sorted(path for path in live if crawl_of(path) not in self.published_crawls)
        self.unfinished_crawls = set(map(crawl_of, self._live))
        self._damage: dict[str, Damage] = {}
        self._kept: dict[Path, Kept] = {}

    def live(self, table: str) -> list[Path]:
        return [path for path in self._live if path.parent.name == table]

    def published(self, table: str) -> list[Path]:
        needed = (
            ((*ESSENTIAL, table) if self.lake.skips_damage else ("crawls", table)) if table in BY_CRAWL else [table]
        )
        damage = {path: problem for name in needed for path, problem in self._damage_in(name).items()}
        if damage and not self.lake.skips_damage:
            raise damage_error(self.lake, damage)
        left_out = self._inventory.left_out() | damage
        files = [path for path in self._files(table) if path not in left_out]
        if TABLES[table] in SNAPSHOTS:
            return files[-1:]
        if table in BY_BODY:
            return [path for path in files if crawl_of(path) not in self.unfinished_crawls]
        crawls = self.published_crawls - lost_crawls(left_out)
        return [path for path in files if self.since <= (number := crawl_of(path)) and number in crawls]

    def keep(self, files: list[Path]) -> list[Path]:
        """Have these files readable as they are now, for as long as this lasts. Returns where they are then."""
        self._kept.update(self.lake.storage.keep([path for path in files if path not in self._kept]))
        return [self._kept[path].path if path in self._kept else path for path in files]

    def never_recorded(self, table: str) -> Damage:
        """Without an inventory, it is still known that a finished crawl has files of pages and urls."""
        if not (self._inventory.is_lost and table in ("pages", "urls")):
            return {}
        present = set(map(crawl_of, self._files(table)))
        lacking = [path for path in self._files("crawls") if crawl_of(path) not in present]
        return {self.lake.table_file(table, crawl_of(path)): MISSING for path in lacking if _has_finished(path)}

    def _files(self, table: str) -> list[Path]:
        if table not in self._listed:  # in a bucket, each listing is a call
            self._listed[table] = self.lake.table_files(table)
        return self._listed[table]

    def _damage_in(self, table: str) -> Damage:
        if self.lake.own_inventory:  # the writer checked all files when it began
            return {}
        while table not in self._damage:
            inventory = self._inventory
            left_out = inventory.left_out()
            lost, wanted = lost_crawls(left_out), [path for path in inventory.files(table) if path not in left_out]
            if table in BY_CRAWL:
                wanted = [path for path in wanted if crawl_of(path) >= self.since and crawl_of(path) not in lost]
            if damage := inventory.quick_check(wanted, set(self._files(table))) | self.never_recorded(table):
                damage = without_replaced(self.lake, damage)
                self._inventory = self.lake.inventory
            if self._inventory.text == inventory.text:
                self._damage[table] = damage
            else:  # a writer has changed files meanwhile
                del self._listed[table]
        return self._damage[table]


def without_replaced(lake: Lake, damage: Damage) -> Damage:
    replaced = lake.storage.being_replaced()
    return {path: problem for path, problem in damage.items() if path not in replaced}


def damage_error(lake: Lake, damage: Damage) -> CrawlError:
    return CrawlError(f"{describe(lake, damage.items())}. `linklake verify` says what that costs, and how to go on.")


def describe(lake: Lake, damage: Iterable[tuple[Path, str]]) -> str:
    (path, problem), *others = sorted(damage)
    more = f", and {len(others):,} more {'files are' if others[1:] else 'file is'} damaged" if others else ""
    return f"{lake.path}/{path.relative_to(lake.root)} {problem}{more}"


def _has_finished(row: Path) -> bool:
    from linklake.lake import parquet  # a query mostly has no need of pyarrow

    try:
        return bool(next(parquet.read(row, ["state"]))["state"].to_pylist() == ["finished"])
    except (OSError, ValueError):  # the row itself is damaged
        return False
