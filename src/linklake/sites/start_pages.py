"""A worker's job of reading start pages. It has a module of its own so that workers need not import DuckDB."""

from contextlib import suppress
from functools import partial
from typing import Any

from linklake.urls.normalize import origin_of
from linklake.workers.limits import SLOW_PARSER, ParseLimits, Unreadable


def read_start_pages(rows: list[dict[str, Any]], limits: ParseLimits) -> dict[str, dict[str, Any]]:
    """The profiles by site. A site whose start page is too hard to parse keeps the profile that it had."""
    from linklake.sites.profile import StartPage, read_profile  # only workers need BeautifulSoup

    profiles = {}
    for page in {row["url"]: StartPage(**row) for row in rows}.values():
        with suppress(Unreadable):
            profile = limits.parse(SLOW_PARSER * len(page.body), partial(read_profile, page))
            profiles[origin_of(page.url)] = profile | {"start_url": page.url}
    return profiles
