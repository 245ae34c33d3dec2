"""Computes once the views that many of the report's queries read. On a small lake, planning is most of the work."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from linklake.lake.catalog import Catalog


def shared_views(catalog: Catalog) -> list[str]:
    """Each after those that it reads. `pages` and `urls` are large, and worth a copy only where they need joins."""
    joined = ["_current"] if catalog.monitored else []
    if catalog.rows("select 1 from crawls where finished_at is null"):
        joined = ["_paths", "_unsettled", *joined, "pages", "urls"]
    return ["_latest", "crawls", *joined, "_previous", "_chains", "_failures", "broken_links"]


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
