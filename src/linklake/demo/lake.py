"""Crawls the demo web, or takes its census."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from linklake.analysis.connection import connect, open_catalog
from linklake.analysis.summary import Summary
from linklake.demo.domains import LIST
from linklake.demo.editions import EDITIONS
from linklake.demo.hosts import SEEDS
from linklake.demo.server import Web, serve
from linklake.demo.sites import build
from linklake.lake.catalog import Connection
from linklake.lake.folder import MARKER
from linklake.lake.layout import DEFAULT_LAKE, Lake
from linklake.location import Location, read_location

DEFAULTS = {"delay": 0.05, "max_depth": 5, "sitemaps": True, "assets": True}
CENSUS_DEFAULTS = {"delay": 0.05, "retries": 0}


def crawl_demo(**settings: Any) -> Summary:
    """Each crawl in a lake meets the web's next edition, and after the last the first again."""
    from linklake.api import crawl

    lake = Lake(settings.get("lake"))
    edition = (len(lake.published()) - _censuses(lake)) % EDITIONS
    with serve(Web(build(edition))) as proxy:
        return crawl(SEEDS, **DEFAULTS | settings | {"proxy": proxy})


def census_demo(**settings: Any) -> Summary:
    """Every other census in a lake meets the domains' second edition."""
    from linklake.api import census
    from linklake.demo.census_sites import build_census

    with TemporaryDirectory() as folder:
        web, authorities = build_census(_censuses(Lake(settings.get("lake"))) % 2 == 1, Path(folder))
        with serve(web) as proxy:
            return census(LIST, **CENSUS_DEFAULTS | settings | {"proxy": proxy, "ca_bundle": authorities})


def your_lake_or_demo(folder: str | Path, census: bool = False) -> Connection:
    """The lake in $LINKLAKE_LAKE, else data/lake, else crawls or censuses of the demo, made in `folder` if need be.

    A notebook runs in its own folder, so a relative path is also looked for from each folder above.
    """
    named = os.environ.get("LINKLAKE_LAKE")
    if (found := _found_upwards(read_location(named or DEFAULT_LAKE))) or named:
        return connect(found or named)
    run: Callable[..., Summary] = census_demo if census else crawl_demo
    for _ in range(len(Lake(folder).published()), 2 if census else EDITIONS):
        run(lake=folder)
    (lake := connect(folder)).execute("set variable is_demo = true")
    return lake


def _found_upwards(path: Location) -> Path | None:
    places = (
        [start / path.expanduser() for start in (Path.cwd(), *Path.cwd().parents)] if isinstance(path, Path) else []
    )
    return next((place for place in places if (place / MARKER).exists()), None)


def _censuses(lake: Lake) -> int:
    if not lake.published():
        return 0
    catalog = open_catalog(lake)
    with catalog.connection:
        return len(catalog.rows("from crawls where finished_at is not null and (settings ->> 'only_census') = 'true'"))
