"""Tables that a reader works out for itself, in temporary files, where the lake's own do not answer its question."""

import shutil
import tempfile
import weakref
from functools import cached_property
from pathlib import Path

from linklake.lake.layout import Lake
from linklake.lake.schema import HISTORY_ENTRIES, RANKS, Table


class DerivedTables:
    """The history lacks a lake's only crawl, and those of earlier versions. The stored ranks are the last run's.

    `ranked` is a crawl whose ranks are wanted. Even the latest may have been killed before its ranks, or be overtaken.
    """

    def __init__(self, lake: Lake, ranked: int | None = None) -> None:
        self.lake, self.ranked = lake, ranked
        self._history: tuple[object, list[Path]] = (None, [])

    def __call__(self, table: Table) -> list[Path]:
        """Empty if the lake's own files will do."""
        if table is HISTORY_ENTRIES:
            return self._history_files()
        return [self._ranks[table]] if self.ranked and table in RANKS else []

    def _history_files(self) -> list[Path]:
        from linklake.analysis.changes.history import record_history  # which opens catalogs

        if self._history[0] != (state := (self.lake.published(), self.lake.inventory.text)):
            self._history = state, record_history(self.lake, self._folder)
        return self._history[1]

    @cached_property
    def _ranks(self) -> dict[Table, Path]:
        from linklake.analysis.ranks import rank_lake  # scipy is slow to import
        from linklake.lake import parquet

        for table, pieces in rank_lake(self.lake, crawl=self.ranked).items():
            parquet.write(self._folder / table.name, table, pieces, live=True)
        return {table: self._folder / table.name for table in RANKS}

    @cached_property
    def _folder(self) -> Path:
        weakref.finalize(self, shutil.rmtree, folder := tempfile.mkdtemp(prefix="linklake-"), ignore_errors=True)
        return Path(folder)
