"""Computes once the views that many of the report's queries read. On a small lake, planning is most of the work."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from linklake.analysis.audit.rulebook import fill_in
from linklake.lake.catalog import Catalog

FEW_PAGES = 1000


def shared_views(catalog: Catalog) -> list[str]:
    """Each after those that it reads. The large ones are worth a copy where they need joins, or have few rows."""
    ((unfinished, pages),) = catalog.execute(
        "select (select count(*) from crawls where finished_at is null), (select count(*) from _pages)"
    ).fetchall()
    views = ["_latest", "crawls"]
    views += ["_unsettled"] if unfinished else []
    views += ["_current"] if catalog.monitored else []
    views += ["pages", "urls"] if unfinished else ["pages", "urls", "links"] if pages <= FEW_PAGES else []
    return [*views, "_previous", "_chains", "_failures", "broken_links", "_latest_changes", "audit_pages"]


@contextmanager
def computed_once(catalog: Catalog, views: Iterable[str]) -> Iterator[None]:
    """Afterwards the views follow the lake again, as a retry needs."""
    with ExitStack() as restore:
        for view in views:
            catalog.execute(f"create or replace temp table _rows_of_{view} as from {view}")
            restore.enter_context(standing_in(catalog, f"_rows_of_{view}", view))
        yield


@contextmanager
def standing_in(catalog: Catalog, table: str, view: str) -> Iterator[None]:
    """For a while, the view gives the rows of the table."""
    run = catalog.connection.execute
    run(f"create or replace temp view {view} as from {table}")
    try:
        yield
    finally:
        run(f"create or replace temp view {view} as {fill_in(catalog.files[view].read_text('utf-8'), catalog.files)}")
