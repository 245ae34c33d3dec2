from prefect import task

from linklake.analysis.connection import open_catalog
from linklake.lake import snapshots
from linklake.lake.layout import Lake
from linklake.lake.schema import DOMAIN_RANKS, PAGE_RANKS
from linklake.tasks.policy import PLAIN


@task(task_run_name="rank", **PLAIN)
def rank(lake: Lake) -> int:
    """Write page_ranks and domain_ranks for the latest crawl. Returns the number of pages ranked."""
    from linklake.analysis.ranks import rank_domains, rank_pages  # scipy would delay the first request

    catalog = open_catalog(lake, preserve_insertion_order=False)
    with catalog.connection, catalog.joining_as_written():
        pages, domains = rank_pages(catalog), rank_domains(catalog)
    for table, rows in {PAGE_RANKS: pages, DOMAIN_RANKS: domains}.items():
        snapshots.replace(lake, table, [rows.sort_by([("pagerank", "descending"), (table.names[0], "ascending")])])
    return len(pages)
