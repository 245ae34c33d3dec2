"""Ends a run: pauses the crawl, or moves it from live/ to tables/."""

from concurrent.futures import ThreadPoolExecutor

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.spec import has_pages
from linklake.lake import parquet
from linklake.lake.publishing import FILE_BYTES, groups_of, plan_merges
from linklake.lake.schema import PAGES, URLS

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
    if state != "paused":
        with ThreadPoolExecutor(pools.size) as threads:
            merges = plan_merges(lake, frontier.catalog.connection, crawl.crawl_id, frontier.unsettled_pages())
            merged = threads.map(lambda merge: pools.parsers.run(parquet.merge, *merge), merges)
            _write_pages(crawl)
            parquet.write(lake.table_file("urls", crawl.crawl_id), URLS, frontier.rows())
            list(merged)
    crawl.record.save(lake, state, stop_reason)


def _write_pages(crawl: ActiveCrawl) -> None:
    lake, frontier = crawl.lake, crawl.frontier
    for number, parts in enumerate(list(groups_of(lake.live_parts("pages", crawl.crawl_id), FILE_BYTES)) or [[]]):
        queries = (f"from {frontier.settled_pages(some)}" for some in groups_of(parts, PAGE_BYTES_AT_ONCE))
        rows = (batch for query in queries for batch in frontier.catalog.query(query).to_arrow_reader(2048))
        parquet.write(lake.table_file("pages", crawl.crawl_id, str(number)), PAGES, rows)
