import pyarrow as pa
from prefect import task

from linklake.lake import snapshots
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, HOST_RANKS, PAGE_RANKS, Table
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN


@task(task_run_name="rank", **PLAIN)
def rank(lake: Lake, wanted: bool = True, since: int = 0) -> int:
    """Write page_ranks, host_ranks and domain_ranks for the latest crawl. Returns the number of pages ranked."""
    ranked: dict[Table, list[pa.Table]] = {PAGE_RANKS: [], HOST_RANKS: [], DOMAIN_RANKS: []}
    try:
        if wanted:
            from linklake.analysis.ranks import rank_lake  # scipy would delay the first request

            ranked = rank_lake(lake, since)
    finally:  # also if this failed, since an earlier crawl's ranks would pass for this one's
        for table, pieces in ranked.items():
            snapshots.replace(lake, table, pieces)
    for table in (HOST_RANKS, DOMAIN_RANKS):
        if any(rows["harmonic_estimated"][0].as_py() for rows in ranked[table]):
            log_line(f"The graph is large, so {table.name}.harmonic is an estimate.")
    return sum(map(len, ranked[PAGE_RANKS]))
