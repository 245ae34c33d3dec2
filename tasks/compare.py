from dataclasses import dataclass
from datetime import datetime

from linklake.analysis.audit.changes import FindingChanges, finished_sites
from linklake.analysis.changes.news import News
from linklake.analysis.connection import open_catalog
from linklake.analysis.diff import Diff, why_no_comparison
from linklake.errors import CrawlError
from linklake.lake.catalog import Catalog
from linklake.lake.layout import Lake
from linklake.runtime.artifacts import as_code, log_line, post_markdown
from linklake.runtime.retries import PLAIN
from linklake.runtime.running import check_cancel
from linklake.runtime.stages import stage

NOT_RECRAWLED = "Nothing was compared, since this run has crawled no site in full for a second time."
REOPENED = """
    from all_urls
    anti join (select crawl_id, url from all_pages where status < 400 and _is_clear(status, headers, kind, error))
        using (crawl_id, url)
    where crawl_id = (from _previous) and reason is distinct from 'scope'
        and url in (select url from pages where status < 400)
    limit 1
"""


@dataclass
class Comparison:
    news: News
    changed_sites: set[str]
    failure: str | None  # by --fail-on broken

    def add_to(self, news: News) -> None:
        """And then fail, so that a run that does still tells what changed."""
        news.add(self.news)
        if self.failure:
            raise CrawlError(self.failure)


@stage(task_run_name="compare", **PLAIN)
def compare(lake: Lake, fail_on: str | None, since: datetime | None = None) -> Comparison:
    """Publish the pages and findings that changed since the last crawl of related seeds.

    Under monitor, the sites count whose full crawl has finished since that time.
    """
    check_cancel()
    catalog = open_catalog(lake, 0 if since else _first_needed(lake), megabytes=600)
    with catalog.connection:
        if not since and catalog.rows("select max(crawl_id) from crawls except from _newest"):
            return Comparison(News(), set(), None)  # it has failed, and its seeds have never worked
        diff = Diff(catalog, "_latest_changes" + (f" where site_of(url) in ({_tried_sites(since)})" if since else ""))
        is_recrawled = bool(since and _was_recrawled(catalog, since))
        reason = None if diff.counts or is_recrawled else NOT_RECRAWLED if since else why_no_comparison(catalog)
        log_line(headline := reason or f"Changes since the crawl before: {diff}. {diff.noise()}".strip())
        lines = [headline, "", *diff.lines()]
        if is_recrawled if since else not reason and catalog.rows("from _newest intersect from _latest"):
            findings = list(FindingChanges(catalog, since).lines())
            log_line(findings[0])
            lines += ["", *findings]
        post_markdown(as_code(lines), key="crawl-changes")
        return Comparison(News.of(diff, not reason), diff.changed_sites(), diff.failure(fail_on))


@stage(task_run_name="compare censuses", **PLAIN)
def compare_censuses(lake: Lake) -> News:
    """Publish the sites that died, moved or changed since the census before, and the certificates that end soon."""
    check_cancel()
    catalog = open_catalog(lake, megabytes=400)
    with catalog.connection:
        diff = Diff(catalog, "census_changes")
        reason = None if diff.counts else why_no_comparison(catalog)
        log_line(headline := reason or f"Changes of the sites: {diff}.")
        post_markdown(as_code([headline, "", *diff.lines()]), key="census-changes")
        return News.of(diff, not reason)


def _first_needed(lake: Lake) -> int:
    """The related crawl is mostly a recent one, so a year of others need not be read, unless it has left URLs open."""
    since, span = max(lake.published()), 1
    while (since := max(0, since - span)) > 0:
        catalog, span = open_catalog(lake, since, megabytes=600), 4 * span
        with catalog.connection:
            if catalog.execute("from _previous").fetchall() != [(None,)]:
                return 0 if catalog.rows(REOPENED) else since
    return 0


def _tried_sites(since: datetime) -> str:
    seeds = f"select unnest(seeds) as url from crawls where kind = 'full' and finished_at >= '{since}'"
    return f"{finished_sites(since)} union select site_of(url) from ({seeds})"


def _was_recrawled(catalog: Catalog, since: datetime) -> bool:
    return bool(
        catalog.rows(f"{finished_sites(since)} intersect select site from full_crawls where finished_at < '{since}'")
    )
