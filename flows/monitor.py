"""for each group of sites that is due: mark them active ─► crawl ─► schedule their next crawl ─► publish."""

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.analysis.changes.news import News
from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import SHOWN
from linklake.analysis.site_results import in_words, require_seen
from linklake.analysis.summary import Summary
from linklake.crawling.active import open_crawl
from linklake.crawling.session import Session
from linklake.crawling.spec import CrawlSpec
from linklake.credentials import Credentials
from linklake.errors import CrawlError
from linklake.flows.crawl import abandon, crawl_levels
from linklake.inputs.site_lists import SiteLists
from linklake.lake import crawls
from linklake.monitoring.agenda import agenda
from linklake.monitoring.due import DueCrawl, due_crawls
from linklake.monitoring.results import marked_active, record_results
from linklake.monitoring.schedule import SiteSchedule
from linklake.outputs.notifications import reserve_message
from linklake.runtime.artifacts import as_code, log_line, post_markdown, reporting
from linklake.runtime.declaring import flow
from linklake.runtime.notifying import notifying
from linklake.runtime.running import flow_body
from linklake.runtime.startup import open_session
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import MonitorSettings
from linklake.tasks.audit import audit
from linklake.tasks.compare import compare, compare_censuses
from linklake.tasks.history import history
from linklake.tasks.profile import profile
from linklake.tasks.publish import publish
from linklake.tasks.rank import rank

# How these kinds of crawl differ from a full one.
NARROWER: dict[str, dict[str, object]] = {
    "feed": {
        "max_depth": 1,
        "feeds": True,
        "assets": False,
        "check_external": False,
        "soft_404": False,
        "census": False,
    },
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


@flow
def monitor(settings: MonitorSettings) -> list[Summary]:
    """Keep the sites of an allow list fresh: do the full crawls, feed crawls and visits that are due, and end."""
    return run_monitor(settings)


@flow_body
def run_monitor(settings: MonitorSettings) -> list[Summary]:
    with notifying(settings) as (secrets, news):
        return crawl_what_is_due(settings, secrets, news)


def crawl_what_is_due(settings: MonitorSettings, secrets: Credentials, news: News) -> list[Summary]:
    lists, started, summaries = SiteLists(settings), crawls.now(), []
    with open_session(settings, secrets, lists.allow.urls) as (session, submitter):
        for left in crawls.unfinished(session.lake):  # only a full crawl is worth resuming
            if left.kind in NARROWER or (left.kind == "full" and settings.restart):
                abandon(session, left)
        schedule = SiteSchedule(open_catalog(session.lake, megabytes=200), settings, lists)
        with schedule.catalog.connection:
            schedule.review()
            for due in due_crawls(schedule):
                summaries.append(crawl_due_sites(session, submitter, schedule, due))
                reserve_message(session.lake, news, summaries[-1])
                if session.stop_reason:
                    break
            if summaries:
                schedule.review()  # a visit may have found a site in one of the languages
            if failing := schedule.failing():
                log_line(f"Not seen: {in_words(failing)}.")
                post_markdown(as_code(["Not seen:", *failing[:SHOWN]]), key="failing-sites")
            if summaries:
                rank(session.lake, settings.ranks)
                history(session.lake)
                if settings.census:
                    news.add(compare_censuses(session.lake))
                comparison = compare(session.lake, None if failing else settings.fail_on, started)
                schedule.adapt(comparison.changed_sites, started)
            for line in agenda(schedule.catalog, started):
                log_line(line)
        if summaries:
            comparison.add_to(news)
            if settings.fail_on in SEVERITIES and session.stop_reason in (None, "max_time"):
                audit(session.lake, settings, started)
    session.require_network()
    if summaries and 0 < len(failing) == sum(site.crawl_enabled for site in schedule.sites.values()):
        raise CrawlError(f"No monitored site could be seen: {in_words(failing)}.")
    require_seen(failing, settings.fail_on)
    return summaries


def crawl_due_sites(session: Session, submitter: TaskSubmitter, schedule: SiteSchedule, due: DueCrawl) -> Summary:
    settings = schedule.settings.model_copy(update=NARROWER.get(due.kind, {}))
    rows = list(map(schedule.lists.allow.row_of, due.seeds)) if due.kind == "full" else []
    spec = CrawlSpec(due.seeds, settings, schedule.lists, due.kind, due.feed_sites, seed_rows=rows)
    with marked_active(schedule, due), open_crawl(session, spec, due.unfinished) as crawl, reporting(crawl.progress):
        crawl_levels(crawl, submitter)
        if give_up := due.kind != "full" and "pending" in crawl.frontier.states():
            crawl.frontier.keep_unsettled()
        record_results(crawl, schedule, due)
        summary = publish(crawl, abandon=give_up)
        profile(crawl)
    return summary
