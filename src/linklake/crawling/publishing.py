"""Ends a run: pauses the crawl, or moves it from live/ to tables/, and writes its profiles and ranks."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import duckdb
import pyarrow as pa

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.progress import log
from linklake.crawling.spec import has_pages
from linklake.lake import parquet, snapshots
from linklake.lake.layout import Lake
from linklake.lake.memory import within_limit
from linklake.lake.publishing import FILE_BYTES, groups_of, plan_merges
from linklake.lake.schema import DOMAIN_RANKS, HOST_RANKS, PAGE_RANKS, PAGES, URLS, Table
from linklake.sites.menus import Menus
from linklake.sites.profiler import Profiler

PAGE_BYTES_AT_ONCE = 20_000_000
MainHashes = Callable[[list[Path]], Mapping[str, str | None]]


def outcome(crawl: ActiveCrawl, abandon: bool = False) -> tuple[str, str]:
    """The state in which the crawl is left, and the reason."""
    states = crawl.frontier.states()
    if "pending" in states and not abandon:
        return "paused", crawl.session.stop_reason or "max_time"
    if not (has_pages(crawl.lake, crawl.crawl_id) or (crawl.settings.only_census and _has_reached_the_web(crawl))):
        return "failed", "nothing_fetched"
    if abandon:
        return "abandoned", crawl.session.stop_reason or "restart"
    limits = (limit for limit in ("max_pages", "max_pages_per_host", "max_depth") if limit in states)
    return "finished", next(limits, "exhausted")


def _has_reached_the_web(crawl: ActiveCrawl) -> bool:
    """All of a list's domains may be dead. But these failures are as likely our own."""
    is_ours = "_failure(error) in ('proxy', 'dns_failure', 'no_route')"
    query = f"select 1 from _live_requests where crawl_id = {crawl.crawl_id} and ({is_ours}) is not true limit 1"
    return bool(crawl.frontier.catalog.rows(query))


def finish(crawl: ActiveCrawl, state: str, stop_reason: str) -> None:
    lake, frontier, pools = crawl.lake, crawl.frontier, crawl.session.pools
    if crawl.crawl_id in lake.published():  # by an attempt that failed later
        return
    if state != "paused":
        dropped = frontier.unsettled_pages()
        merges = plan_merges(lake, frontier.catalog.connection, crawl.crawl_id, dropped, pools.size)
        with ThreadPoolExecutor(pools.size) as threads:
            list(threads.map(lambda merge: pools.parsers.run(parquet.merge, *merge), merges))
        pools.parsers.stop_workers()  # the rest needs their memory
        _write_pages(crawl)
        parquet.write(lake.table_file("urls", crawl.crawl_id), URLS, frontier.rows())
    crawl.record.save(lake, state, stop_reason)


def profile_sites(crawl: ActiveCrawl) -> None:
    spec = crawl.spec
    crawl.progress.begin("profile")
    profiler = Profiler(crawl.frontier, crawl.session.pools, spec.lists, spec.kind, spec.feed_sites)
    with crawl.frontier.catalog.joining_as_written():
        within_limit(crawl.frontier.connection, profiler.profile)


def write_ranks(
    lake: Lake, wanted: bool, since: int, first: Callable[[], None] = lambda: None
) -> dict[Table, list[pa.Table]]:
    ranked: dict[Table, list[pa.Table]] = {PAGE_RANKS: [], HOST_RANKS: [], DOMAIN_RANKS: []}
    try:
        first()
        if wanted:
            from linklake.analysis.ranks import rank_lake  # scipy would delay the first request

            ranked = rank_lake(lake, since)
    finally:  # also if this failed, since an earlier crawl's ranks would pass for this one's
        for table, pieces in ranked.items():
            snapshots.replace(lake, table, pieces)
    return ranked


def _write_pages(crawl: ActiveCrawl) -> None:
    lake, parts = crawl.lake, crawl.lake.live_parts("pages", crawl.crawl_id)
    if not parts:
        parquet.write(lake.table_file("pages", crawl.crawl_id), PAGES, [])
        return
    try:
        within_limit(
            crawl.frontier.connection, lambda: _write_parts(crawl, parts, Menus(crawl.frontier, parts).main_hashes)
        )
    except (duckdb.Error, MemoryError) as error:
        log.warning("Menus count as the text of this crawl's pages, since finding them failed: %s", error)
        _write_parts(crawl, parts, lambda parts: {})


def _write_parts(crawl: ActiveCrawl, parts: list[Path], main_hashes: MainHashes) -> None:
    for number, group in enumerate(groups_of(parts, FILE_BYTES)):
        pieces = (_final_pages(crawl, some, main_hashes(some)) for some in groups_of(group, PAGE_BYTES_AT_ONCE))
        parquet.write(crawl.lake.table_file("pages", crawl.crawl_id, str(number)), PAGES, chain.from_iterable(pieces))


def _final_pages(crawl: ActiveCrawl, parts: list[Path], hashes: Mapping[str, str | None]) -> Iterator[pa.RecordBatch]:
    for rows in crawl.frontier.catalog.query(f"from {crawl.frontier.settled_pages(parts)}").arrow(2048):
        column = map(hashes.get, rows["url"].to_pylist(), rows["main_hash"].to_pylist())
        yield rows.drop_columns("main_hash").append_column("main_hash", pa.array(column, pa.string()))
