"""seed ─► for each level: fetch ─► extract ─► dedupe; then publish ─► profile ─► rank ─► compare ─► audit."""

from dataclasses import replace
from typing import Annotated

from prefect import flow

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.summary import Summary
from linklake.crawling.active import ActiveCrawl, open_crawl
from linklake.crawling.commands import crawl_spec
from linklake.crawling.seeds import trusted_seeds, typed_rows, with_queried
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec, MakeSpec, has_pages, match_unfinished
from linklake.errors import CrawlError
from linklake.inputs.seeds import distinct_urls
from linklake.lake.crawls import CrawlRecord
from linklake.runtime.advice import advising
from linklake.runtime.artifacts import reporting, update_files
from linklake.runtime.startup import gather_credentials, open_session
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings
from linklake.settings.form import FIELD_DEFAULTS, Seeds
from linklake.tasks.audit import audit
from linklake.tasks.compare import compare
from linklake.tasks.level import crawl_level
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank
from linklake.tasks.seed import seed


@flow(persist_result=False)
def crawl(seeds: Seeds = [], settings: Annotated[Settings, FIELD_DEFAULTS] = Settings()) -> Summary:  # noqa: B006, B008 - never changed
    """Crawl outward from the seeds, one level at a time, or resume the lake's unfinished crawl.

    A seed is a URL, a bare domain, or a file of them. Seed Query can give them instead.
    """
    return run_crawl(crawl_spec, seeds, settings)


@advising()
def run_crawl(make_spec: MakeSpec, seeds: list[str], settings: Settings) -> Summary:
    secrets = gather_credentials(settings, seeds)
    rows = with_queried(typed := typed_rows(seeds, secrets.logins, settings), settings)
    spec = replace(make_spec(distinct_urls(rows), settings), seed_rows=rows)
    with open_session(settings, secrets, spec.seeds, trusted_seeds(typed, settings)) as (session, submitter):
        unfinished, superseded = match_unfinished(session.lake, spec)
        for old in superseded:
            abandon(session, old)
        with open_crawl(session, spec, unfinished) as active, reporting(active.progress):
            crawl_levels(active, submitter)
            session.pools.fetchers.stop_workers()
            summary = publish(active)
            profile(active)
            session.pools.parsers.stop_workers()  # the rest needs their memory
            if has_pages(active.lake, active.crawl_id):
                active.progress.begin("rank")
                rank(active.lake, settings.ranks, since=active.crawl_id)
        if summary.state == "finished" and summary.crawl_id > 1:
            compare(active.lake, settings.fail_on)
        if settings.fail_on in SEVERITIES and summary.state != "failed" and session.stop_reason in (None, "max_time"):
            audit(active.lake, settings.fail_on)
    session.require_network()
    if summary.state == "failed":
        raise CrawlError(f"No page could be fetched. {summary.failure}")
    return summary


def crawl_levels(active: ActiveCrawl, submitter: TaskSubmitter) -> None:
    """Hosts are fetched ahead, whatever their level, but the levels settle in order."""
    seed(active)
    while (depth := active.dispatcher.level) is not None:
        crawl_level(active, submitter, depth)
    update_files(active, at_once=True)


def abandon(session: Session, old: CrawlRecord) -> None:
    """Close an unfinished crawl, and keep its rows."""
    with open_crawl(session, CrawlSpec.of(old, session.settings), old) as active:
        seed(active)
        active.frontier.keep_unsettled()
        publish(active, abandon=True)
        profile(active)
