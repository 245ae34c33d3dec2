"""A DuckDB connection with all of a lake's tables and views."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linklake.analysis.audit.languages import register_languages
from linklake.analysis.audit.rulebook import fill_in
from linklake.analysis.changes.function import register_edits
from linklake.analysis.derived import DerivedTables
from linklake.analysis.near_duplicates.function import TextGroups
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog, Connection, Derive, literal, open_database
from linklake.lake.contents import BY_CRAWL, Contents
from linklake.lake.layout import Lake
from linklake.lake.schema import FULL_CRAWLS, LIVE_TABLES

VIEWS = Path(__file__).with_name("views")
LATE_VIEWS = (  # binding them at once would double the time of `connect`
    "_latest_changes",
    "changes",
    "change_details",
    "change_noise",
    "page_history",
    "link_history",
    "audit",
    "audit_rules",
    "near_duplicates",
    "_things",
    "products",
    "articles",
    "_audit_gaps",
    "_audit_pages",
    "_partial_sites",
    "audit_pages",
    "_hidden_pages",
    "census",
    "all_census",
    "census_changes",
)
OF_CRAWLS = (  # the stored rows that belong to one crawl
    *(f"_{name}" for name in (*BY_CRAWL, FULL_CRAWLS.name)),
    *(f"_live_{name}" for name, table in LIVE_TABLES.items() if "crawl_id" in table.names),
)


class AnalysisCatalog(Catalog):
    """Has the views that take more than a file of SQL.

    `only` has conditions on the rows of stored tables, such as `_crawls`. With them, the views show an earlier state.
    With `crawl`, they show the lake as it was when that crawl was the latest.
    """

    def __init__(
        self,
        lake: Lake,
        connection: Connection,
        self_updating: bool = False,
        only: Mapping[str, str] = {},
        since: int = 0,
        crawl: int | None = None,
        derive: Derive = lambda table: [],
    ) -> None:
        self.only = {**dict.fromkeys(OF_CRAWLS if crawl else (), f"crawl_id <= {crawl}"), **only}
        self.crawl, self._has_functions = crawl, False
        super().__init__(lake, connection, VIEWS, self_updating=self_updating, since=since, derive=derive)

    def _definition(self, name: str, contents: Contents) -> str:
        definition = super()._definition(name, contents)
        if name in ("audit", "near_duplicates") and not self._has_functions:
            self._has_functions = True
            TextGroups(self.lake).register(self.connection)
            register_languages(self.lake, self.connection)
        if name == "_edits":
            register_edits(self.connection)
        if name == "_latest" and self.crawl:
            return f"select {self.crawl} as crawl_id"
        if name in self.only:
            return f"from ({definition}) where {self.only[name]}"
        return fill_in(definition, self.files) if name in LATE_VIEWS else definition

    def _defers(self, name: str) -> bool:
        return name in LATE_VIEWS or super()._defers(name)


def connect(path: str | os.PathLike[str] | None = None, crawl: int | None = None) -> Connection:
    """Open a lake for queries. This holds up no crawl, and sees what a running crawl adds.

    With `crawl`, the views show that crawl rather than the latest.
    """
    lake = Lake(path, skips_damage=True).check()  # while the views are made: only a query of a damaged table fails
    derive = DerivedTables(lake, crawl := _checked(lake, crawl))
    catalog = AnalysisCatalog(lake, open_database(), self_updating=True, crawl=crawl, derive=derive)
    catalog.retrying(catalog.provide_all)
    lake.skips_damage = False
    catalog.connection.execute(f"set variable lake = {literal(str(lake.path))}")  # for the heading of a notebook
    return catalog.connection


def open_catalog(lake: Lake, since: int = 0, crawl: int | None = None, **config: Any) -> Catalog:
    """As `connect`, but a view is made only when a query names it. `since` leaves out the crawls before that one."""
    derive = DerivedTables(lake, crawl := _checked(lake.check(), crawl))
    return AnalysisCatalog(lake, open_database(**config), since=since, crawl=crawl, derive=derive)


def _checked(lake: Lake, crawl: int | None) -> int | None:
    """The number of a crawl that the lake has. One from a data frame is no `int`."""
    if crawl is None:
        return None
    catalog = Catalog(lake, open_database())
    with catalog.connection:
        known = [n for (n,) in catalog.retrying(lambda: catalog.execute("select crawl_id from crawls").fetchall())]
    if crawl not in known:
        is_pruned = crawl in range(1, max(known, default=0))
        problem = f"Crawl {crawl} has been pruned" if is_pruned else f"There is no crawl {crawl!r}"
        raise UsageError(f"{problem}. `select * from crawls` lists those that {lake.path} has.")
    return int(crawl)
