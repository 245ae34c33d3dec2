"""Why a URL was fetched or not, and how the crawl came to it."""

import json
from typing import Any

from linklake.analysis.summary import REASONS
from linklake.lake.catalog import Catalog, literal
from linklake.urls.normalize import normalize
from linklake.urls.parameters import Parameters

SHOWN_STEPS = 50


def explain(catalog: Catalog, url: str) -> list[str]:
    """The URL as the lake spells it, and then what the latest crawl knows of it.

    If that did not queue it, also what the last one to do so knows.
    """
    spellings = _spellings(catalog, url)
    # Where the only crawl failed, its seeds are just what a user asks about.
    newest = "(from all_urls where crawl_id = (select max(crawl_id) from crawls))"
    if row := _find(catalog, "urls", spellings) or _find(catalog, newest, spellings):
        return [row["url"], f"  {_state(catalog, row)}", *_path(catalog, row)]
    link = _find(catalog, "links", spellings, "target_url")
    lines = [url, f"  {_not_queued(link)}" if link else "  not in the latest crawl: none of its pages links to it"]
    if row := _find(catalog, "all_urls", spellings):
        return [*lines, f"  in crawl {row['crawl_id']}: {_state(catalog, row)}", *_path(catalog, row)]
    if link:
        return lines
    if link := _find(catalog, "all_links", spellings, "target_url"):
        return [*lines, f"  in crawl {link['crawl_id']}: {_not_queued(link)}"]
    if catalog.rows("select count(*) from crawls having count(*) < max(crawl_id)"):
        return [*lines, "  no other crawl in the lake has it, but a pruned one may have had it"]
    return [url, "  never seen: no page of any crawl links to it"]


def _spellings(catalog: Catalog, url: str) -> list[str]:
    """As a seed has it, and as a link has it in each crawl, the newest first."""
    stored = (json.loads(row["settings"]) for row in catalog.rows("select settings from crawls order by crawl_id desc"))
    ways = dict.fromkeys(
        Parameters(not each.get("traps", True), tuple(each.get("drop_param", ())), tuple(each.get("keep_param", ())))
        for each in stored
    )
    return [url, *(normalize(url, parameters=way) or url for way in ways)]


def _find(catalog: Catalog, table: str, spellings: list[str], column: str = "url") -> dict[str, Any] | None:
    """The row of the newest crawl, for the first spelling that it has."""
    place = f"list_position([{', '.join(map(literal, spellings))}], {column})"
    rows = catalog.rows(f"from {table} where {place} > 0 order by crawl_id desc, {place}, columns('url$') limit 1")
    return rows[0] if rows else None


def _path(catalog: Catalog, row: dict[str, Any]) -> list[str]:
    path = [row]
    while path[-1]["parent_url"] and len(path) < SHOWN_STEPS:
        parent = f"crawl_id = {row['crawl_id']} and url = {literal(path[-1]['parent_url'])}"
        if not (rows := catalog.rows(f"from all_urls where {parent}")):
            break
        path += rows
    heading = "Path from a seed:" if not path[-1]["parent_url"] else f"The last {len(path)} steps to it:"
    return [heading, *(f"  {step['depth']:>3}  {step['via']:<9} {step['url']}" for step in reversed(path))]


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


def _not_queued(link: dict[str, Any]) -> str:
    return f"not queued: {link['source_url']} names it in a link of the kind `{link['kind']}`"
