"""Crawls the demo web."""

import os
from pathlib import Path
from typing import Any

from linklake.analysis.connection import connect
from linklake.analysis.summary import Summary
from linklake.demo.hosts import SEEDS
from linklake.demo.server import serve
from linklake.lake.catalog import Connection
from linklake.lake.layout import Lake

DEFAULTS = {"delay": 0.05, "max_depth": 5, "sitemaps": True, "assets": True}


def crawl_demo(**settings: Any) -> Summary:
    """Every other crawl in a lake meets the web's second edition."""
    from linklake.api import crawl

    second_edition = len(Lake(settings.get("lake")).published()) % 2 == 1
    with serve(second_edition) as proxy:
        return crawl(SEEDS, **DEFAULTS | settings | {"proxy": proxy})


def your_lake_or_demo(folder: str | Path) -> Connection:
    """For notebooks: the lake in $LINKLAKE_LAKE, else two crawls of the demo web, made in this folder if need be."""
    if os.environ.get("LINKLAKE_LAKE"):
        return connect()
    for _ in range(len(Lake(folder).published()), 2):
        crawl_demo(lake=folder)
    return connect(folder)
