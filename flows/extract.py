"""for each chosen crawl: read its stored pages ─► replace the earlier results; then rank ─► history."""

from typing import Annotated

from linklake.analysis.connection import open_catalog
from linklake.analysis.extracted import Extracted, count_extracted
from linklake.crawling.progress import Progress
from linklake.credentials import Credentials
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import post_extracted, reporting
from linklake.runtime.declaring import flow
from linklake.runtime.running import flow_body
from linklake.runtime.server.stored_passwords import remove_own_passwords
from linklake.runtime.startup import open_session
from linklake.scraping.crawls import chosen_crawls
from linklake.settings import Settings
from linklake.settings.form import FIELD_DEFAULTS, CrawlNumber
from linklake.tasks.history import history
from linklake.tasks.rank import rank
from linklake.tasks.scrape import scrape


@flow
def extract(crawl: CrawlNumber = None, settings: Annotated[Settings, FIELD_DEFAULTS] = Settings()) -> Extracted:  # noqa: B008 - frozen
    """Run Select, Extractor, Content and Census over a crawl's stored pages, with no request and no new crawl.

    It also fills the columns and ranks that the crawl lacks.
    """
    return run_extract(crawl, settings)


@flow_body
def run_extract(crawl: int | None, settings: Settings) -> Extracted:
    remove_own_passwords()
    chosen_crawls(Lake(settings.lake), crawl)  # before the lock, which would make a lake where there is none
    with open_session(settings, Credentials(), []) as (session, _), reporting(progress := Progress()):
        for crawl_id in (crawl_ids := chosen_crawls(session.lake, crawl)):
            scrape(session, crawl_id, progress)
        if settings.ranks and not session.lake.table_files("host_ranks"):
            progress.begin("rank")
            rank(session.lake)
        history(session.lake)
        catalog = open_catalog(session.lake, megabytes=250)
        with catalog.connection:
            names = [extractor.name for extractor in settings.extractor]
            extracted = catalog.retrying(
                lambda: count_extracted(catalog, crawl_ids, settings.select, names, settings.content, settings.census)
            )
        post_extracted(extracted)
    return extracted
