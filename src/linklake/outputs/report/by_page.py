"""The findings by page, the worst page first."""

from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from linklake.analysis.audit.rulebook import SEVERITIES
from linklake.outputs.report.lists import Queries


class Page(NamedTuple):
    url: str
    counts: dict[str, int]  # of all its findings, by severity
    findings: list[dict[str, Any]]  # the first ones


def worst_pages(queries: Queries) -> tuple[list[Page], int]:
    """And the number of all pages with findings."""
    rows, pages = queries.rows("by_page"), []
    for url, members in groupby(rows, itemgetter("url")):
        findings = list(members)
        pages.append(Page(url, {severity: findings[0][f"{severity}s"] for severity in SEVERITIES}, findings))
    return pages, rows[0]["pages"] if rows else 0
