from prefect import task

from linklake.analysis.connection import open_catalog
from linklake.lake import snapshots
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, PAGE_RANKS
from linklake.runtime.retries import PLAIN


@task(task_run_name="rank", **PLAIN)
def rank(lake: Lake, wanted: bool = True) -> int:
    """Write page_ranks and domain_ranks for the latest crawl. Returns the number of pages ranked."""
    if not wanted:  # an earlier crawl's ranks would pass for this one's
        for table in (PAGE_RANKS, DOMAIN_RANKS):
            snapshots.replace(lake, table, [])
        return 0
    from linklake.analysis.ranks import MEMORY, rank_domains, rank_pages  # scipy would delay the first request

    catalog = open_catalog(lake, memory_limit=f"{MEMORY} bytes", preserve_insertion_order=False)
    with catalog.connection, catalog.joining_as_written():
        pages, domains = rank_pages(catalog), rank_domains(catalog)
    for table, rows in {PAGE_RANKS: pages, DOMAIN_RANKS: domains}.items():
        snapshots.replace(lake, table, [rows.sort_by([("pagerank", "descending"), (table.names[0], "ascending")])])
    return len(pages)
