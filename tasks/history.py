from linklake.analysis.changes.history import record_history
from linklake.analysis.plain_views import write_views
from linklake.lake.layout import Lake
from linklake.runtime.retries import RETRYING
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage


@stage(task_run_name="history", **RETRYING)
def history(lake: Lake) -> None:
    """Add the new crawls to the histories of pages and links, and write views.sql.

    The history of a single crawl is only worked out if a query asks for it.
    """
    check_cancel()
    if len(lake.published()) > 1 or lake.table_files("history_entries"):
        record_history(lake)
    write_views(lake)
