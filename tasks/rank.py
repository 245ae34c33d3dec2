from linklake.crawling.publishing import write_ranks
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, HOST_RANKS, PAGE_RANKS
from linklake.runtime.artifacts import log_line
from linklake.runtime.retries import PLAIN
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage


@stage(task_run_name="rank", **PLAIN)
def rank(lake: Lake, wanted: bool = True, since: int = 0) -> int:
    """Write page_ranks, host_ranks and domain_ranks for the latest crawl. Returns the number of pages ranked."""
    ranked = write_ranks(lake, wanted, since, first=check_cancel)
    for table in (HOST_RANKS, DOMAIN_RANKS):
        if any(rows["harmonic_estimated"][0].as_py() for rows in ranked[table]):
            log_line(f"The graph is large, so {table.name}.harmonic is an estimate.")
    return sum(map(len, ranked[PAGE_RANKS]))
