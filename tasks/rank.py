import pyarrow as pa
from prefect import task

from linklake.lake import snapshots
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, PAGE_RANKS, Table
from linklake.runtime.retries import PLAIN


@task(task_run_name="rank", **PLAIN)
def rank(lake: Lake, wanted: bool = True) -> int:
    """Write page_ranks and domain_ranks for the latest crawl. Returns the number of pages ranked."""
    ranked: dict[Table, list[pa.Table]] = {PAGE_RANKS: [], DOMAIN_RANKS: []}
    try:
        if wanted:
            from linklake.analysis.ranks import rank_lake  # scipy would delay the first request

            ranked = {table: [rows] for table, rows in rank_lake(lake).items()}
    finally:  # also if this failed, since an earlier crawl's ranks would pass for this one's
        for table, pieces in ranked.items():
            snapshots.replace(lake, table, pieces)
    return sum(map(len, ranked[PAGE_RANKS]))
