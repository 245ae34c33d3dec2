"""`linklake history`: a page's versions, in words."""

from collections.abc import Iterator
from typing import Any

from linklake.analysis.changes.marks import edit_lines
from linklake.errors import UsageError
from linklake.lake.catalog import Catalog

VERSIONS = """
    select url, first_crawl, last_crawl, status, title, redirect_url, edits,
        strftime(first_seen, '%Y-%m-%d %H:%M') as since, strftime(last_seen, '%Y-%m-%d %H:%M') as until
    from history_entries
    where entry = 'page' and url in (select unnest(?))
    order by url, first_seen
"""


def version_lines(catalog: Catalog, spellings: list[str]) -> Iterator[str]:
    """Of the first of these URLs that has any."""
    rows = catalog.rows(VERSIONS, [spellings])
    if not (url := next((url for url in spellings if any(row["url"] == url for row in rows)), None)):
        raise UsageError(
            f"No finished crawl has a clear answer for {spellings[0]}. `linklake why` tells what became of it."
        )
    yield url
    for number, version in enumerate((row for row in rows if row["url"] == url), 1):
        yield from ("", f"Version {number}: {_stretch(version)}")
        yield f"  status {version['status']}  {version['redirect_url'] or version['title'] or ''}".rstrip()
        for edit in version["edits"] or ():
            yield from edit_lines(edit)


def _stretch(version: dict[str, Any]) -> str:
    if version["first_crawl"] == version["last_crawl"]:
        return f"crawl {version['first_crawl']}, {version['since']} UTC"
    return f"crawls {version['first_crawl']} to {version['last_crawl']}, {version['since']} to {version['until']} UTC"
