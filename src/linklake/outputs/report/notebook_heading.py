"""The first thing that a notebook says: which lake and crawl it shows, and whether that crawl is complete."""

import os
from pathlib import Path

from linklake.analysis.connection import open_catalog
from linklake.analysis.site_results import in_words
from linklake.analysis.summary import Summary, current_summaries, summarize
from linklake.analysis.wording import count
from linklake.lake.catalog import Connection
from linklake.lake.layout import Lake
from linklake.location import Location
from linklake.outputs.report import text
from linklake.outputs.report.notebook import Output, sentences

PARTIAL_KINDS = {"feed": "It followed only feeds.", "visit": "It visited only start pages."}


def heading(lake: Connection) -> Output:
    """For a connection from `your_lake_or_demo` or `linklake.connect`."""
    ((path, is_demo),) = lake.execute("select getvariable('lake'), getvariable('is_demo')").fetchall()
    stored = Lake(path)
    lines = [f"Lake: {_short(stored.path)}" + (" (the demo, since no lake of yours was found)." if is_demo else ".")]
    shown = lake.execute("""
        select crawl_id, kind, strftime(timezone('UTC', started_at), '%Y-%m-%d %H:%M'), seeds
        from crawls where crawl_id = (from _latest)
    """).fetchall()
    catalog = open_catalog(stored)
    with catalog.connection:
        summaries = {summary.crawl_id: summary for summary in catalog.retrying(lambda: current_summaries(catalog))}
        for crawl_id, kind, started, seeds in shown:
            summary = summaries.pop(crawl_id, None) or summarize(catalog, crawl_id)
            lines.append(f"Shown: crawl {crawl_id}, begun {started} UTC, of {text.cell(seeds)}.")
            lines.append(_completeness(summary, kind))
    lines += [] if shown else ["It has no crawl to show. Run `linklake crawl` with your site."]
    return sentences(*lines, *(f"Not shown: {summary.lines()[0]}" for summary in summaries.values()))


def _completeness(summary: Summary, kind: str) -> str:
    size = f"{count(summary.pages, 'page')} on {count(summary.hosts, 'host')}"
    has_ended = (summary.state, summary.stop_reason) == ("finished", "exhausted")
    is_cut = summary.given_up or (summary.skipped.get("max_depth") and not summary.only_census)
    gaps = [
        "" if has_ended and not is_cut else summary.lines()[0],
        f"Not seen: {in_words(summary.unseen)}." if summary.unseen else "",
        PARTIAL_KINDS.get(kind, ""),
    ]
    if not any(gaps):
        return f"It is complete, with {size}."
    return " ".join(filter(None, [f"It is not complete, and the figures cover only its {size}.", *gaps]))


def _short(path: Location) -> str:
    """Relative, if it is in or beside the notebook's folder."""
    return os.path.relpath(path) if isinstance(path, Path) and path.is_relative_to(Path.cwd().parent) else str(path)
