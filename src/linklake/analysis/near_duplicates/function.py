"""The SQL function behind the view `near_duplicates`. It costs nothing until a query calls it."""

import threading
from functools import partial
from typing import Any

from duckdb.func import PythonUDFType

from linklake.analysis.near_duplicates.cache import Groups, cached
from linklake.lake.catalog import Catalog, Connection, open_database
from linklake.lake.layout import Lake

PAGES = "struct(text_hash varchar, content_hash varchar, depth integer, sections varchar[], menu_text varchar)[]"
GROUPS = "struct(text_hash varchar, first integer, similarity double)[]"
WORTH_CACHING = 1_000  # texts


class TextGroups:
    """Remembers its last answer, so only a connection's first query pays, until the lake's pages change."""

    def __init__(self, lake: Lake) -> None:
        self.lake, self._lock = lake, threading.Lock()
        self._pages: Any = None
        self._groups: Groups = []

    def register(self, connection: Connection) -> None:
        connection.create_function(
            "_text_groups", lambda pages: self._call(pages), [PAGES], GROUPS, type=PythonUDFType.ARROW
        )

    def _call(self, column: Any) -> Any:
        import pyarrow as pa

        kind = pa.list_(pa.struct({"text_hash": pa.string(), "first": pa.int32(), "similarity": pa.float64()}))
        with self._lock:
            return pa.array([self._groups_of(pages.values) for pages in column], kind)

    def _groups_of(self, pages: Any) -> Groups:
        if self._pages is None or not self._pages.equals(pages):
            rows = list(zip(*(column.to_pylist() for column in pages.flatten()), strict=True))
            find = partial(self._find, rows)
            self._groups = cached(self.lake, rows, find) if len(rows) >= WORTH_CACHING else find()
            self._pages = pages
        return self._groups

    def _find(self, rows: list[tuple[Any, ...]]) -> Groups:
        from linklake.analysis.near_duplicates.finder import find_groups
        from linklake.analysis.near_duplicates.menus import Page

        catalog = Catalog(self.lake, open_database())  # the query's own connection is busy
        with catalog.connection:
            return catalog.retrying(lambda: find_groups(catalog, list(map(Page._make, rows))))
