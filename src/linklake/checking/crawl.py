"""The steps of the flow `crawl`, without Prefect, whose start would take longer than most checks."""

from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import ExitStack, closing

from linklake.analysis.changes.history import record_history
from linklake.analysis.plain_views import write_views
from linklake.checking.target import NO_BASE_URL, FolderSpec
from linklake.crawling.active import ActiveCrawl, open_crawl
from linklake.crawling.loop.runner import CrawlLoop
from linklake.crawling.publishing import finish, outcome, profile_sites, write_ranks
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec, has_pages, match_unfinished
from linklake.credentials import Credentials
from linklake.fetch.http.access import Access
from linklake.frontier.paths import file_paths
from linklake.inputs.seeds import bare_urls
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.memory import within_limit
from linklake.lake.publishing import sweep
from linklake.workers.pool import PoolClosed, in_background
from linklake.workers.pools import WorkerPools

TICK = 0.2
MAX_FAILURES = 8  # of workers, in one stage of a level


def crawl(spec: CrawlSpec, secrets: Credentials, is_kept: bool) -> int:
    """Returns the crawl's number. A lake that is not kept needs no profiles, ranks, history and views.sql."""
    settings = spec.settings
    with ExitStack() as stack:
        lake = stack.enter_context(writing(Lake(settings.lake), settings.patience))
        sweep(lake)
        pools = stack.enter_context(closing(WorkerPools(settings.processes)))
        session = Session(lake, settings, pools, _access(spec, secrets), spec.seeds)
        stack.enter_context(closing(session.hosts))
        unfinished, superseded = match_unfinished(lake, spec)
        if isinstance(spec, FolderSpec):  # whose files may have changed, so it is never resumed
            session.folder, unfinished, superseded = spec.folder, None, [unfinished] if unfinished else superseded
        for old in superseded:
            with open_crawl(session, CrawlSpec.of(old, settings), old) as active:
                active.start()
                active.frontier.keep_unsettled()
                _publish(active, is_kept, abandon=True)
        with open_crawl(session, spec, unfinished) as active:
            _crawl_levels(active)
            _publish(active, is_kept)
            if is_kept and has_pages(lake, active.crawl_id):
                write_ranks(lake, settings.ranks, active.crawl_id)
        if is_kept:
            record_history(lake)
            write_views(lake)
    session.require_network()
    return active.crawl_id


def _access(spec: CrawlSpec, secrets: Credentials) -> Access:
    """A seed's name is looked up, which a folder's must not be unless it may be requested."""
    is_offline = isinstance(spec, FolderSpec) and (spec.seeds == [NO_BASE_URL] or not spec.settings.check_external)
    return Access.for_seeds([] if is_offline else spec.seeds, spec.settings, secrets, bare=bare_urls(spec.seed_rows))


def _crawl_levels(active: ActiveCrawl) -> None:
    if isinstance(spec := active.spec, FolderSpec):
        active.frontier.settled.admit(file_paths(spec.folder.base_url, spec.pages, spec.sitemaps()))
        active.frontier.add_seeds(spec.seeds, listing=False)
    with closing(active.start()) as loop:
        while loop.state.level is not None:
            _crawl_level(active, loop)


def _crawl_level(active: ActiveCrawl, loop: CrawlLoop) -> None:
    running = {
        in_background(_retrying, loop.fetch),
        in_background(_retrying, loop.extract),
        in_background(loop.dedupe, lambda: None),
    }
    try:
        while running:
            ended, running = wait(running, TICK, FIRST_EXCEPTION)
            for stage in ended:
                stage.result()
            active.lake.storage.check()
            active.progress.report()
            loop.report_status()
    except BaseException:
        loop.abort()
        wait(running)
        raise


def _retrying(stage: Callable[[], BaseException | None]) -> None:
    """A stage returns the cause if it has lost a worker, and its next call replaces that."""
    failures = 0
    while error := stage():
        if (failures := failures + 1) > MAX_FAILURES or isinstance(error, PoolClosed):
            raise error


def _publish(active: ActiveCrawl, is_kept: bool, abandon: bool = False) -> None:
    within_limit(active.frontier.connection, lambda: finish(active, *outcome(active, abandon)))
    if is_kept:
        profile_sites(active)
