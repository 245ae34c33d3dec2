"""Computes once the views that many of the report's queries read. On a small lake, planning is most of the work."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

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
    return [*views, "_previous", "_chains", "_failures", "broken_links"]


@contextmanager
def computed_once(catalog: Catalog, views: Iterable[str]) -> Iterator[None]:
    """Afterwards the views follow the lake again, as a retry needs."""
    run = catalog.connection.execute
    with ExitStack() as restore:
        for view in views:
            catalog.execute(f"create or replace temp table _rows_of_{view} as from {view}")
            run(f"create or replace temp view {view} as from _rows_of_{view}")
            restore.callback(run, f"create or replace temp view {view} as {catalog.files[view].read_text('utf-8')}")
        yield
