"""Which crawls `extract` reads."""

from linklake.analysis.connection import open_catalog
from linklake.errors import UsageError
from linklake.lake.layout import Lake


def chosen_crawls(lake: Lake, crawl_id: int | None) -> list[int]:
    """That one, or else those that `pages` shows: the latest, or under monitor each site's latest."""
    catalog = open_catalog(lake)
    with catalog.connection:
        query = "select distinct crawl_id from pages" if crawl_id is None else "select crawl_id from crawls"
        found = sorted(number for (number,) in catalog.retrying(lambda: catalog.execute(query).fetchall()))
    if crawl_id is not None and crawl_id not in found:
        raise UsageError(f"{lake.path} has no crawl {crawl_id}. `select * from crawls` lists them.")
    if not found:
        raise UsageError(f"{lake.path} holds no page yet. Run a crawl first.")
    return found if crawl_id is None else [crawl_id]
