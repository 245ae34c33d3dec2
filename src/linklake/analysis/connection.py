"""A DuckDB connection with all of a lake's tables and views."""

import os
from collections.abc import Mapping
from pathlib import Path

from linklake.analysis.audit.languages import register_languages
from linklake.analysis.audit.rulebook import fill_in
from linklake.analysis.near_duplicates.function import TextGroups
from linklake.lake.catalog import Catalog, Connection, open_database
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake

VIEWS = Path(__file__).with_name("views")
AUDIT_VIEWS = ("audit", "audit_rules", "near_duplicates", "_audit_gaps", "_audit_pages", "_partial_sites")


class AnalysisCatalog(Catalog):
    """Has the views that take more than a file of SQL.

    `only` has conditions on the rows of stored tables, such as `_crawls`. With them, the views show an earlier state.
    """

    def __init__(
        self,
        lake: Lake,
        connection: Connection,
        self_updating: bool = False,
        only: Mapping[str, str] = {},
        since: int = 0,
    ) -> None:
        self.only, self._has_functions = only, False
        super().__init__(lake, connection, VIEWS, self_updating=self_updating, since=since)

    def _definition(self, name: str, contents: Contents) -> str:
        definition = super()._definition(name, contents)
        if name in ("audit", "near_duplicates") and not self._has_functions:
            self._has_functions = True
            TextGroups(self.lake).register(self.connection)
            register_languages(self.lake, self.connection)
        if name in self.only:
            return f"from ({definition}) where {self.only[name]}"
        if name in AUDIT_VIEWS:  # binding them at once would add a third to the time of `connect`
            return f"create temp view {name} with (defer_binding) as {fill_in(definition, self.files)}"
        return definition


def connect(path: str | os.PathLike[str] | None = None) -> Connection:
    """Open a lake for queries. This holds up no crawl, and sees what a running crawl adds."""
    catalog = AnalysisCatalog(Lake(path).check(), open_database(), self_updating=True)
    catalog.retrying(catalog.provide_all)
    return catalog.connection


def open_catalog(lake: Lake, since: int = 0, **config: object) -> Catalog:
    """As `connect`, but a view is made only when a query names it. `since` leaves out the crawls before that one."""
    return AnalysisCatalog(lake.check(), open_database(":memory:", None, **config), since=since)
