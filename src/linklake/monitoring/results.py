"""Marks sites as active while they are crawled, and records what their crawl found."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from linklake.crawling.active import ActiveCrawl
from linklake.lake.crawls import now
from linklake.lake.schema import FULL_CRAWLS
from linklake.lake.snapshots import amend, rows_of
from linklake.monitoring.due import DueCrawl
from linklake.monitoring.schedule import SiteSchedule
from linklake.urls.normalize import host_of, origin_of


@contextmanager
def marked_active(schedule: SiteSchedule, due: DueCrawl) -> Iterator[None]:
    """However the block ends, the sites are released. After a kill, the next run does that."""
    for site in due.sites:
        site.crawl_active = True
    schedule.save()
    try:
        yield
    finally:
        for site in due.sites:
            if site.crawl_active and due.kind != "visit":
                site.visited_at = now()
            site.crawl_active = False
        with suppress(OSError):  # the disk may be full
            schedule.save()


def record_results(crawl: ActiveCrawl, schedule: SiteSchedule, due: DueCrawl) -> None:
    """Schedule the sites that have no pending URL, though others in their crawl may."""
    settings = schedule.settings
    busy = {host_of(f"{origin}/") for origin in crawl.frontier.pending_sites()}
    busy |= {host_of(f"{home}/") for feed, home in due.feed_sites.items() if host_of(feed) in busy}
    starts = _seed_level(crawl)
    unseen = {} if due.kind != "full" else _unseen_sites(crawl)
    for site in due.sites:
        if site.hosts & busy:
            continue
        if due.kind != "feed":
            ends = [_end_of(seed, starts) for seed in schedule.seeds(site)]
            url, site.error = min(ends, key=lambda end: end[1] is not None)  # the first that works
            site.redirects_to = origin_of(url) if origin_of(url) != site.site else None
            site.error = site.error or unseen.get(site.site)
        if site.hosts & busy:  # where its start page leads
            continue
        site.crawl_active, moment = False, now()
        next_feed_crawl = moment + timedelta(seconds=settings.feed_interval)
        if due.kind == "feed":
            site.next_feed_crawl = next_feed_crawl
            continue
        site.visited_at, site.failing_since = moment, (site.failing_since or moment) if site.error else None
        if site.error:
            site.next_full_crawl = schedule.retry_at(site) if due.kind == "full" else None
        elif due.kind == "full":
            site.next_full_crawl = moment + schedule.interval(site)
            site.next_feed_crawl = site.next_feed_crawl or next_feed_crawl
        elif site.redirects_to:
            schedule[site.redirects_to].visited_at = moment
    if due.kind == "full":
        _record_finished(crawl, busy, {*unseen, *(home for site in due.sites if site.error for home in site.homes)})
    schedule.save()


def _unseen_sites(crawl: ActiveCrawl) -> dict[str, str]:
    """With why."""
    query = f"select site, why from _site_results([{crawl.crawl_id}]) where not is_seen"
    return dict(crawl.frontier.catalog.execute(query).fetchall())


def _seed_level(crawl: ActiveCrawl) -> dict[str, dict[str, Any]]:
    """For each seed and each target of its redirects: where it redirects or falls back to, and why it failed."""
    skipped = (row for row in crawl.frontier.seed_level() if row["state"] == "skipped")
    fetched = crawl.frontier.catalog.rows(f"""
        select url, coalesce(redirect_url, refresh_url) as redirect_url,
            if(status >= 400, 'status ' || status, if(status is null or status >= 300, error, null)) as error
        from all_pages left join _refreshes([{crawl.crawl_id}]) using (crawl_id, url)
        where crawl_id = {crawl.crawl_id} and depth = 0
    """)
    refusals = [{"url": row["url"], "error": f"{row['reason']}: {row['detail']}"} for row in skipped]
    fallbacks = crawl.frontier.catalog.rows(
        f"select seed as url, url as redirect_url from _starts([{crawl.crawl_id}]) as starts "
        "where starts.url <> seed and not is_silent"
    )
    return {row["url"]: row for row in fetched + refusals + fallbacks}


def _end_of(url: str, starts: dict[str, dict[str, Any]]) -> tuple[str, str | None]:
    """Where a start page's redirects end, and why that failed."""
    passed = set()
    while url not in passed and (target := starts.get(url, {}).get("redirect_url")):
        passed.add(url)
        url = target
    return url, "the start page redirects in a loop" if url in passed else starts.get(url, {}).get("error")


def _record_finished(crawl: ActiveCrawl, busy: set[str], failed: set[str]) -> None:
    catalog, scope = crawl.frontier.catalog, crawl.frontier.rules.scope
    rows = [
        {"crawl_id": crawl.crawl_id, "site": origin_of(url), "finished_at": now()}
        for url in crawl.frontier.first_pages()
        if scope.covers(url, host_of(url)) and host_of(url) not in busy and origin_of(url) not in failed
    ]
    first = {"finished_at": "coalesce(old.finished_at, new.finished_at)"}
    amend(catalog, FULL_CRAWLS, ["crawl_id", "site"], rows_of(FULL_CRAWLS, FULL_CRAWLS.names, rows), first)
