import shutil
from contextlib import closing

from linklake.crawling.progress import Progress, Remainder
from linklake.crawling.session import Session
from linklake.lake.catalog import Catalog, open_database
from linklake.lake.memory import within_limit
from linklake.runtime.retries import RETRYING
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage
from linklake.scraping.saving import Results
from linklake.scraping.stored import scrape_stored

MEGABYTES = 256


@stage(task_run_name="extract from crawl {crawl_id}", **RETRYING)
def scrape(session: Session, crawl_id: int, progress: Progress) -> None:
    """Read a crawl's stored pages, and then replace the earlier results of the same selectors and extractors."""
    check_cancel()

    def count(done: int, total: int) -> None:
        progress.name, progress.done = f"crawl {crawl_id}", done
        progress.expect(0, Remainder(total))

    shutil.rmtree(scratch := session.lake.work / "extract", ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        with closing(open_database(scratch / "results.duckdb", scratch / "spill", MEGABYTES)) as database:
            database.execute("set enable_external_file_cache = false")
            catalog = Catalog(session.lake, database)
            scrape_stored(catalog, crawl_id, session.settings, session.parsers, scratch, count)
            progress.begin("save")
            within_limit(database, lambda: Results(catalog, crawl_id, session.settings).save(scratch))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
