"""A DuckDB connection with all of a lake's tables and views."""

import os
from pathlib import Path

from linklake.analysis.audit.rulebook import with_rules
from linklake.lake.catalog import Catalog, Connection, open_database
from linklake.lake.contents import Contents
from linklake.lake.layout import Lake

VIEWS = Path(__file__).with_name("views")


class AnalysisCatalog(Catalog):
    """Has the views that take more than a file of SQL."""

    def _definition(self, name: str, contents: Contents) -> str:
        definition = super()._definition(name, contents)
        return with_rules(definition) if name in ("audit", "audit_rules") else definition


def connect(path: str | os.PathLike[str] | None = None) -> Connection:
    """Open a lake for queries. This holds up no crawl, and sees what a running crawl adds."""
    catalog = AnalysisCatalog(Lake(path).check(), open_database(), VIEWS, self_updating=True)
    catalog.retrying(catalog.provide_all)
    return catalog.connection


def open_catalog(lake: Lake, **config: object) -> Catalog:
    """As `connect`, but a view is made only when a query names it."""
    return AnalysisCatalog(lake.check(), open_database(":memory:", None, **config), VIEWS)
