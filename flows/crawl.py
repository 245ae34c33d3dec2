"""seed ─► for each level: fetch ─► extract ─► dedupe

Then: publish ─► profile ─► rank ─► history ─► compare ─► audit, and notify.
"""

from contextlib import closing
from dataclasses import replace
from typing import Annotated

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.changes.news import News
from linklake.analysis.site_results import in_words, require_seen
from linklake.analysis.summary import Summary
from linklake.crawling.active import ActiveCrawl, open_crawl
from linklake.crawling.commands import crawl_spec
from linklake.crawling.seeds import trusted_seeds, typed_rows, with_queried
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec, MakeSpec, has_pages, match_unfinished
from linklake.credentials import Credentials
from linklake.errors import CrawlError
from linklake.inputs.seeds import bare_urls, distinct_urls
from linklake.lake.crawls import CrawlRecord
from linklake.outputs.notifications import reserve_message
from linklake.runtime.artifacts import reporting, update_files
from linklake.runtime.declaring import flow
from linklake.runtime.notifying import notifying
from linklake.runtime.running import flow_body
from linklake.runtime.startup import open_session
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings
from linklake.settings.form import FIELD_DEFAULTS, Seeds
from linklake.tasks.audit import audit
from linklake.tasks.compare import compare, compare_censuses
from linklake.tasks.history import history
from linklake.tasks.level import crawl_level
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank
from linklake.tasks.seed import seed
from linklake.urls.normalize import origin_of


@flow
def crawl(seeds: Seeds = [], settings: Annotated[Settings, FIELD_DEFAULTS] = Settings()) -> Summary:  # noqa: B006, B008 - never changed
    """Crawl outward from the seeds, one level at a time, or resume the lake's unfinished crawl.

    A seed is a URL, a bare domain, or a file of them. Seed Query can give them instead.
    """
    return run_crawl(crawl_spec, seeds, settings)


@flow_body
def run_crawl(make_spec: MakeSpec, seeds: list[str], settings: Settings) -> Summary:
    with notifying(settings, seeds) as (secrets, news):
        return crawl_and_judge(make_spec, seeds, settings, secrets, news)


def crawl_and_judge(
    make_spec: MakeSpec, seeds: list[str], settings: Settings, secrets: Credentials, news: News
) -> Summary:
    rows = with_queried(typed := typed_rows(seeds, secrets.logins, settings), settings)
    spec = replace(make_spec(distinct_urls(rows), settings), seed_rows=rows)
    trusted = trusted_seeds(typed, settings)
    with open_session(settings, secrets, spec.seeds, trusted, bare_urls(typed)) as (session, submitter):
        unfinished, superseded = match_unfinished(session.lake, spec)
        for old in superseded:
            abandon(session, old)
        with open_crawl(session, spec, unfinished) as active, reporting(active.progress):
            crawl_levels(active, submitter)
            summary = publish(active)
            reserve_message(active.lake, news, summary)
            profile(active)
            session.pools.parsers.stop_workers()  # the rest needs their memory
            if has_pages(active.lake, active.crawl_id):
                active.progress.begin("rank")
                rank(active.lake, settings.ranks, since=active.crawl_id)
        history(active.lake)
        if settings.census and summary.state == "finished":
            news.add(compare_censuses(active.lake))
        if summary.state in ("finished", "failed") and summary.crawl_id > 1 and not settings.only_census:
            compare(active.lake, None if summary.unseen or summary.failure else settings.fail_on).add_to(news)
        if settings.fail_on in SEVERITIES and summary.state != "failed" and session.stop_reason in (None, "max_time"):
            audit(active.lake, settings)
    session.require_network()
    if summary.state == "failed":
        raise CrawlError(f"No page could be fetched. {summary.failure}")
    if summary.state == "finished" and summary.unseen and len(summary.unseen) == len(set(map(origin_of, spec.seeds))):
        raise CrawlError(f"No seed's site could be seen: {in_words(summary.unseen)}.")
    require_seen(summary.unseen, settings.fail_on)
    return summary


def crawl_levels(active: ActiveCrawl, submitter: TaskSubmitter) -> None:
    """Hosts are fetched ahead, whatever their level, but the levels settle in order."""
    with closing(seed(active)) as loop:
        while (depth := loop.state.level) is not None:
            crawl_level(active, loop, submitter, depth)
    update_files(active, at_once=True)


def abandon(session: Session, old: CrawlRecord) -> None:
    """Close an unfinished crawl, and keep its rows."""
    with open_crawl(session, CrawlSpec.of(old, session.settings), old) as active:
        seed(active)
        active.frontier.keep_unsettled()
        publish(active, abandon=True)
        profile(active)
