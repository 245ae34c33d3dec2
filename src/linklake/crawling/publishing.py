"""Ends a run: pauses the crawl, or moves it from live/ to tables/."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.spec import has_pages
from linklake.lake import parquet
from linklake.lake.publishing import FILE_BYTES, groups_of, plan_merges
from linklake.lake.schema import PAGES, URLS
from linklake.sites.menus import Menus

PAGE_BYTES_AT_ONCE = 20_000_000


def outcome(crawl: ActiveCrawl, abandon: bool = False) -> tuple[str, str]:
    """The state in which the crawl is left, and the reason."""
    states = crawl.frontier.states()
    if "pending" in states and not abandon:
        return "paused", crawl.session.stop_reason or "max_time"
    if not has_pages(crawl.lake, crawl.crawl_id):
        return "failed", "nothing_fetched"
    if abandon:
        return "abandoned", crawl.session.stop_reason or "restart"
    limits = (limit for limit in ("max_pages", "max_pages_per_host", "max_depth") if limit in states)
    return "finished", next(limits, "exhausted")


def finish(crawl: ActiveCrawl, state: str, stop_reason: str) -> None:
    lake, frontier, pools = crawl.lake, crawl.frontier, crawl.session.pools
    if crawl.crawl_id in lake.published():  # by an attempt that failed later
        return
    if state != "paused":
        with ThreadPoolExecutor(pools.size) as threads:
            dropped = frontier.unsettled_pages()
            merges = plan_merges(lake, frontier.catalog.connection, crawl.crawl_id, dropped, pools.size)
            merged = threads.map(lambda merge: pools.parsers.run(parquet.merge, *merge), merges)
            _write_pages(crawl)
            parquet.write(lake.table_file("urls", crawl.crawl_id), URLS, frontier.rows())
            list(merged)
    crawl.record.save(lake, state, stop_reason)


def _write_pages(crawl: ActiveCrawl) -> None:
    lake, parts = crawl.lake, crawl.lake.live_parts("pages", crawl.crawl_id)
    if not parts:
        parquet.write(lake.table_file("pages", crawl.crawl_id), PAGES, [])
        return
    menus = Menus(crawl.frontier, parts)
    for number, group in enumerate(groups_of(parts, FILE_BYTES)):
        rows = (rows for some in groups_of(group, PAGE_BYTES_AT_ONCE) for rows in _final_pages(crawl, menus, some))
        parquet.write(lake.table_file("pages", crawl.crawl_id, str(number)), PAGES, rows)


def _final_pages(crawl: ActiveCrawl, menus: Menus, parts: list[Path]) -> Iterator[pa.RecordBatch]:
    hashes = menus.main_hashes(parts)
    for rows in crawl.frontier.catalog.query(f"from {crawl.frontier.settled_pages(parts)}").to_arrow_reader(2048):
        column = map(hashes.get, rows["url"].to_pylist(), rows["main_hash"].to_pylist())
        yield rows.drop_columns("main_hash").append_column("main_hash", pa.array(column, pa.string()))
