"""A polite, resumable web crawler that leaves a Parquet lake of pages and links."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

from linklake.errors import CrawlError, UsageError

if TYPE_CHECKING:
    from linklake.analysis.connection import connect
    from linklake.analysis.summary import Summary
    from linklake.api import census, crawl, discover, extract, monitor
    from linklake.scraping.page import Page
    from linklake.settings import Settings

__version__ = "0.3.0"
__all__ = [
    "CrawlError",
    "Page",
    "Settings",
    "Summary",
    "UsageError",
    "census",
    "connect",
    "crawl",
    "discover",
    "extract",
    "monitor",
]

# Prefect reads these when it is imported; without them it reports to its makers.
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("DO_NOT_TRACK", "1")

_MODULES = {
    "census": "api",
    "connect": "analysis.connection",
    "crawl": "api",
    "discover": "api",
    "extract": "api",
    "monitor": "api",
    "Page": "scraping.page",
    "Settings": "settings",
    "Summary": "analysis.summary",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'linklake' has no attribute {name!r}")
    return getattr(import_module(f"linklake.{_MODULES[name]}"), name)
