"""Why a URL was fetched or not, and how the crawl came to it."""

from typing import Any

from linklake.analysis.summary import REASONS
from linklake.lake.catalog import Catalog, literal

SHOWN_STEPS = 50


def explain(catalog: Catalog, url: str) -> list[str] | None:
    """None if the crawl never saw the URL."""
    # Where the only crawl failed, its seeds are just what a user asks about.
    found = catalog.rows(f"from urls where _upper_escapes(url) = {literal(url)}") or catalog.rows(
        f"from all_urls where _upper_escapes(url) = {literal(url)} and crawl_id = (select max(crawl_id) from crawls)"
    )
    if not found:
        return _explain_unfollowed(catalog, url)
    row = found[0]
    lines = [url, f"  {_state(catalog, row)}"]
    path = [row]
    while path[-1]["parent_url"] and len(path) < SHOWN_STEPS:
        parent = f"crawl_id = {row['crawl_id']} and url = {literal(path[-1]['parent_url'])}"
        path += catalog.rows(f"from all_urls where {parent}")
    lines.append("Path from a seed:" if not path[-1]["parent_url"] else f"The last {SHOWN_STEPS} steps to it:")
    return lines + [f"  {step['depth']:>3}  {step['via']:<9} {step['url']}" for step in reversed(path)]


def _state(catalog: Catalog, row: dict[str, Any]) -> str:
    if row["state"] == "pending":
        return f"pending at depth {row['depth']}"
    if row["state"] == "skipped":
        return f"skipped ({row['reason']}): {REASONS[row['reason']]}\n  rule: {row['detail']}"
    (page,) = catalog.rows(
        "select status, error, redirect_url, strftime(fetched_at, '%Y-%m-%d %H:%M:%S UTC') as time from all_pages "
        f"where crawl_id = {row['crawl_id']} and url = {literal(row['url'])}"
    )
    facts = [
        f"fetched at {page['time']}",
        f"status {page['status']}" if page["status"] else "no answer",
        page["redirect_url"] and f"redirects to {page['redirect_url']}",
        page["error"],
    ]
    return ", ".join(filter(None, facts))


def _explain_unfollowed(catalog: Catalog, url: str) -> list[str] | None:
    links = catalog.rows(
        f"select source_url, kind from links where _upper_escapes(target_url) = {literal(url)} order by all limit 1"
    )
    if not links:
        return None
    return [
        url,
        f"  not queued: {links[0]['source_url']} names it in a link of the kind `{links[0]['kind']}`",
    ]
