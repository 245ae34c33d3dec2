"""for each group of sites that is due: mark them active ─► crawl ─► schedule their next crawl ─► publish."""

from prefect import flow

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.connection import open_catalog
from linklake.analysis.summary import Summary
from linklake.crawling.active import open_crawl
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec
from linklake.flows.crawl import abandon, crawl_levels
from linklake.inputs.site_lists import SiteLists
from linklake.lake import crawls
from linklake.monitoring.due import DueCrawl, due_crawls
from linklake.monitoring.results import marked_active, record_results
from linklake.monitoring.schedule import SiteSchedule
from linklake.runtime.advice import advising
from linklake.runtime.artifacts import log_line, reporting
from linklake.runtime.startup import gather_credentials, open_session
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import MonitorSettings
from linklake.tasks.audit import audit
from linklake.tasks.compare import compare
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank

# How these kinds of crawl differ from a full one.
NARROWER: dict[str, dict[str, object]] = {
    "feed": {"max_depth": 1, "feeds": True, "assets": False, "check_external": False, "soft_404": False},
    "visit": {
        "max_depth": 0,
        "scope": "host",
        "sitemaps": False,
        "feeds": False,
        "assets": False,
        "check_external": False,
        "soft_404": False,
    },
}


@flow(persist_result=False)
def monitor(settings: MonitorSettings) -> list[Summary]:
    """Keep the sites of an allow list fresh: do the full crawls, feed crawls and visits that are due, and end."""
    return run_monitor(settings)


@advising()
def run_monitor(settings: MonitorSettings) -> list[Summary]:
    lists, started, summaries = SiteLists(settings), crawls.now(), []
    with open_session(settings, gather_credentials(settings), lists.allow.urls) as (session, submitter):
        for left in crawls.unfinished(session.lake):  # only a full crawl is worth resuming
            if left.kind in NARROWER or (left.kind == "full" and settings.restart):
                abandon(session, left)
        schedule = SiteSchedule(open_catalog(session.lake, memory_limit="200MB"), settings, lists)
        with schedule.catalog.connection:
            schedule.review()
            for due in due_crawls(schedule):
                summaries.append(crawl_due_sites(session, submitter, schedule, due))
                if session.stop_reason:
                    break
            if not summaries:
                log_line("Nothing is due.")
                return []
            schedule.review()  # a visit may have found a site in one of the languages
        rank(session.lake, settings.ranks)
        compare(session.lake, settings.fail_on, started)
        if settings.fail_on in SEVERITIES and session.stop_reason in (None, "max_time"):
            audit(session.lake, settings.fail_on, started)
    session.require_network()
    return summaries


def crawl_due_sites(session: Session, submitter: TaskSubmitter, schedule: SiteSchedule, due: DueCrawl) -> Summary:
    settings = schedule.settings.model_copy(update=NARROWER.get(due.kind, {}))
    spec = CrawlSpec(due.seeds, settings, schedule.lists, due.kind, due.feed_sites)
    with marked_active(schedule, due), open_crawl(session, spec, due.unfinished) as crawl, reporting(crawl.progress):
        crawl_levels(crawl, submitter)
        if give_up := due.kind != "full" and "pending" in crawl.frontier.states():
            crawl.frontier.keep_unsettled()
        record_results(crawl, schedule, due)
        summary = publish(crawl, abandon=give_up)
        profile(crawl)
    return summary
