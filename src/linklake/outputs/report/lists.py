"""The report's lists of URLs, which fold."""

import re
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from linklake.lake.catalog import Catalog, statement
from linklake.outputs.report.sites import ALL_SITES, Sites

CAP = 5000
NO_CONDITION = re.compile(r"\s+where true$| and true$", re.M)


@dataclass
class Group:
    heading: str | None
    total: int
    rows: list[dict[str, Any]]


@dataclass
class UrlList:
    """The counts are of all rows, and `groups` has those within the cap."""

    total: int
    urls: int
    headings: int
    groups: list[Group]

    @property
    def shown(self) -> int:
        return sum(len(group.rows) for group in self.groups)


@dataclass(frozen=True)
class Queries:
    """Asks the questions in sql/ about some sites."""

    catalog: Catalog
    sites: Sites = ALL_SITES

    def sql_of(self, name: str) -> str:
        """Without the conditions that say nothing, since the report shows it."""
        return NO_CONDITION.sub("", statement(f"outputs/report/{name}", on_site=self.sites)).strip()

    def rows(self, name: str) -> list[dict[str, Any]]:
        return self.catalog.rows(self.sql_of(name))

    def url_lists(self, name: str, cap: int = CAP) -> dict[str, UrlList]:
        """By `list`, from a file that also gives url and detail, and perhaps heading, target_url and inlinks.

        The detail's link is target_url, unless the file gives detail_url.
        """
        rows = self.catalog.rows(statement("outputs/report/capped", query=self.sql_of(name), cap=cap))
        return {key: _url_list(list(members)) for key, members in groupby(rows, itemgetter("list"))}


def _url_list(rows: list[dict[str, Any]]) -> UrlList:
    grouped = groupby(rows, itemgetter("heading", "group_size"))
    groups = [Group(heading, total, list(members)) for (heading, total), members in grouped]
    return UrlList(rows[0]["total"], rows[0]["urls"], rows[0]["headings"], groups)
