"""The report's lists of URLs, which fold."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from linklake.lake.catalog import Catalog, statement

CAP = 5000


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


def sql_of(name: str) -> str:
    return statement(f"outputs/report/{name}").strip()


def url_lists(catalog: Catalog, name: str, cap: int = CAP) -> dict[str, UrlList]:
    """By `list`, from an SQL file that also gives url and detail, and perhaps heading, target_url and inlinks."""
    rows = catalog.rows(statement("outputs/report/capped", query=sql_of(name), cap=cap))
    return {key: _url_list(list(members)) for key, members in groupby(rows, itemgetter("list"))}


def _url_list(rows: list[dict[str, Any]]) -> UrlList:
    grouped = groupby(rows, itemgetter("heading", "group_size"))
    groups = [Group(heading, total, list(members)) for (heading, total), members in grouped]
    return UrlList(rows[0]["total"], rows[0]["urls"], rows[0]["headings"], groups)
