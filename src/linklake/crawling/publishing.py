"""Ends a run: pauses the crawl, or moves it from live/ to tables/."""

from concurrent.futures import ThreadPoolExecutor

from linklake.crawling.active import ActiveCrawl
from linklake.crawling.spec import has_pages
from linklake.lake import parquet
from linklake.lake.compaction import plan_merges, sweep
from linklake.lake.schema import URLS


def outcome(crawl: ActiveCrawl, abandon: bool = False) -> tuple[str, str]:
    """The state in which the crawl is left, and the reason."""
    states = crawl.frontier.states()
    if "pending" in states and not abandon:
        return "paused", "max_time"
    if not has_pages(crawl.lake, crawl.crawl_id):
        return "failed", "nothing_fetched"
    if abandon:
        return "abandoned", "max_time" if crawl.session.time_is_up else "restart"
    limits = (limit for limit in ("max_pages", "max_pages_per_host", "max_depth") if limit in states)
    return "finished", next(limits, "exhausted")


def finish(crawl: ActiveCrawl, state: str, stop_reason: str) -> None:
    lake, pools = crawl.lake, crawl.session.pools
    if state != "paused":
        with ThreadPoolExecutor(pools.size) as threads:
            merges = plan_merges(lake, crawl.frontier.catalog.connection, crawl.crawl_id)
            merged = threads.map(lambda merge: pools.parsers.run(parquet.merge, *merge), merges)
            parquet.write(lake.table_file("urls", crawl.crawl_id), URLS, crawl.frontier.rows())
            list(merged)
    crawl.record.save(lake, state, stop_reason)
    crawl.frontier.close()
    sweep(lake)
