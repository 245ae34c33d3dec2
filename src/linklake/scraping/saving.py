"""Puts what was read from stored pages into the lake, in the place of earlier results of the same names."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from linklake.lake import parquet
from linklake.lake.catalog import ALL_COLUMNS, Catalog, literal, nulls, open_database, scan, statement
from linklake.lake.layout import new_name
from linklake.lake.pruning import drop_unused
from linklake.lake.replacing import NewRows, replace_rows
from linklake.lake.schema import CONTENTS, LINKS, PAGES, Table
from linklake.scraping.batches import CENSUS_COLUMNS, FILLED_OF_LINKS, FILLED_OF_PAGES
from linklake.settings import Settings

ROWS_AT_ONCE = 2048


class Results:
    """Those that `scrape_stored` has left in the catalog's database."""

    def __init__(self, catalog: Catalog, crawl_id: int, settings: Settings) -> None:
        self.catalog, self.lake, self.crawl_id, self.settings = catalog, catalog.lake, crawl_id, settings

    def save(self, scratch: Path) -> None:
        changes: dict[str, NewRows] = {}
        if self.settings.extractor:
            changes["records"] = self._records
        if self._has("_new_links"):
            changes["links"] = self._links
        if self._has("_new_pages where fields is not null or opt_outs is not null or technologies is not null"):
            changes["pages"] = self._pages  # last, since it says whether the links are filled in
        if self._has("_new_contents"):
            self._add_contents()
        if changes:
            replace_rows(self.lake, self.crawl_id, changes, scratch)

    def _pages(self, old: Path | None, _: list[Path]) -> Iterable[pa.RecordBatch]:
        """In their old order, since the unparsed answers of an unfinished crawl may point to a row."""
        filled = ", ".join(f"coalesce(old.{name}, new.{name}) as {name}" for name in FILLED_OF_PAGES)
        merged = "if(new.{0} is null, old.{0}, map_concat(old.{0}, new.{0})) as {0}"
        fields = ", ".join(map(merged.format, ("fields", "selectors")))
        census = ", ".join(f"if(new.technologies is null, old.{name}, new.{name}) as {name}" for name in CENSUS_COLUMNS)
        for rows in parquet.read(old) if old else ():
            self.catalog.connection.register("_old", rows.append_column("row", pa.array(range(len(rows)))))
            yield from self._rows(f"""
                select old.* replace ({fields}, {filled}, {census})
                from ({_whole(PAGES, "_old")}) as old
                left join (from _new_pages where url in (select url from _old)) as new using (url)
                order by row
            """)

    def _links(self, old: Path | None, _: list[Path]) -> Iterable[pa.RecordBatch]:
        filled = ", ".join(f"coalesce(old.{name}, new.{name}) as {name}" for name in FILLED_OF_LINKS)
        query = statement("scraping/filled_links", links=_whole(LINKS, "_old"), filled=filled)
        for rows in _whole_pages(parquet.read(old)) if old else ():
            self.catalog.connection.register("_old", rows)
            yield from self._rows(query)

    def _records(self, old: Path | None, pages: list[Path]) -> Iterable[pa.RecordBatch]:
        if old:
            names = ", ".join(literal(extractor.name) for extractor in self.settings.extractor)
            yield from self._rows(f"from {scan([old])} where extractor not in ({names})")
        if pages:
            yield from self._rows(f"from _new_records where url in (select url from {scan(pages, ALL_COLUMNS)})")

    def _add_contents(self) -> None:
        """A body's row is the same for every crawl, and of two the one counts whose file sorts last."""
        path = self.lake.table_file("contents", max(self.lake.published(), default=0), f"x{new_name()}")
        with self.lake.changing([path]):
            parquet.write(path, CONTENTS, self._rows("from _new_contents", ROWS_AT_ONCE // 8))
        with open_database() as connection:
            drop_unused(Catalog(self.lake, connection), "contents")

    def _has(self, rows: str) -> bool:
        return bool(self.catalog.connection.execute(f"select 1 from {rows} limit 1").fetchall())

    def _rows(self, query: str, at_once: int = ROWS_AT_ONCE) -> Iterable[pa.RecordBatch]:
        yield from self.catalog.query(query).arrow(at_once)


def _whole(table: Table, rows: str) -> str:
    """With the columns that a file may lack."""
    return f"select {nulls(table)} where false union all by name from {rows}"


def _whole_pages(groups: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A page's links lie together, but a row group may end among them."""
    held: list[pa.Table] = []
    for group in filter(len, groups):
        is_last = pc.field("source_url") == group["source_url"][-1]
        rows = pa.concat_tables([*held, group])
        yield rows.filter(~is_last)
        held = [rows.filter(is_last)]
    yield from held
