"""A worker's job of reading start pages. It has a module of its own so that workers need not import DuckDB."""

from contextlib import suppress
from functools import partial
from typing import Any

from linklake.lake import parquet
from linklake.parse.declarations import declarations
from linklake.parse.encoding import decode
from linklake.parse.tree import Tree
from linklake.urls.normalize import origin_of
from linklake.workers.limits import ParseLimits, Unreadable

Row = dict[str, Any]


def read_start_pages(rows: list[Row], limits: ParseLimits) -> dict[str, Row]:
    """The profiles by site. A site whose start page is too hard to parse keeps the profile that it had."""
    profiles = {}
    bodies = parquet.read_rows(["body"], (_body_address(row) for row in rows if row["declarations"] is None))
    for url, row in {row["url"]: row for row in rows}.items():
        body = bodies.get(_body_address(row), {}).get("body", b"")
        with suppress(Unreadable):
            profile = limits.parse(len(row["declarations"] or body), partial(_profile, row, body))
            profiles[origin_of(url)] = profile | {"start_url": url}
    return profiles


def _body_address(row: Row) -> parquet.RowAddress:
    return row["body_file"], row["body_row"]


def _profile(row: Row, body: bytes) -> Row:
    from linklake.sites.profile import StartPage, read_profile  # only workers need Babel

    page = StartPage(**{name: row[name] for name in StartPage._fields})
    if row["declarations"] is None:
        html = decode(page.url, page.headers, body)[1]
        page = page._replace(declarations=declarations(Tree(html)))
    return read_profile(page)
