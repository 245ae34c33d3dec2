"""Ends a run: pauses the crawl, or moves it from live/ to tables/."""

from concurrent.futures import ThreadPoolExecutor

from linklake.frontier.store import CHUNK
from linklake.lake import parquet
from linklake.lake.compaction import plan_merges, sweep
from linklake.lake.schema import URLS
from linklake.work.job import has_pages
from linklake.work.run import Run


def outcome(run: Run, abandon: bool = False) -> tuple[str, str]:
    """The state in which the crawl is left, and the reason."""
    found = run.frontier.db.execute("select distinct coalesce(reason, state) from frontier").fetchall()
    fates = {fate for (fate,) in found}
    if "pending" in fates and not abandon:
        return "paused", "max_time"
    if not has_pages(run.lake, run.crawl_id):
        return "failed", "nothing_fetched"
    if abandon:
        return "abandoned", "max_time" if run.shift.time_is_up else "restart"
    limits = (limit for limit in ("max_pages", "max_pages_per_host", "max_depth") if limit in fates)
    return "finished", next(limits, "exhausted")


def conclude(run: Run, state: str, stop_reason: str) -> None:
    lake, crew = run.lake, run.shift.crew
    if state != "paused":
        with ThreadPoolExecutor(crew.size) as threads:
            merges = plan_merges(lake, run.frontier.db, run.crawl_id)
            merged = threads.map(lambda merge: crew.compute(parquet.merge, *merge), merges)
            urls = run.frontier.db.sql("from frontier").to_arrow_reader(CHUNK)
            parquet.write(lake.table_file("urls", run.crawl_id), URLS, urls)
            list(merged)
    run.crawl.record(lake, state, stop_reason)
    run.frontier.close()
    sweep(lake)
