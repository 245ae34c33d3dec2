"""Checks, before any request, that what the settings call for is installed and usable."""

import socket
from importlib.util import find_spec
from urllib.parse import urlsplit

from linklake.errors import CrawlError, UsageError
from linklake.fetch.certificates import read_authorities
from linklake.lake.layout import Lake
from linklake.scraping.loading import load
from linklake.settings import Settings

CONNECT_SECONDS = 5


def check_requirements(settings: Settings) -> None:
    if "?" in str(lake := Lake(settings.lake).path):  # DuckDB takes the rest for a URL's query, and misplaces its log
        raise UsageError(f"DuckDB cannot write to a path with a question mark. Give the lake another than {lake}")
    read_authorities(settings.ca_bundle)
    for extractor in settings.extractor:
        load(extractor)
    if settings.render:
        _require_extra("render", "playwright")
        from linklake.fetch.chromium import find_chromium

        find_chromium()
    if settings.dask:
        _require_extra("dask", "distributed")
        _require_scheduler(settings.dask)


def _require_scheduler(scheduler: str) -> None:
    """Dask itself would keep trying, and only once Prefect has started."""
    address = urlsplit(scheduler)
    try:
        socket.create_connection((address.hostname, address.port or 0), CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise CrawlError(f"The Dask scheduler at {scheduler} cannot be reached ({error}). Check --dask.") from None


def _require_extra(extra: str, module: str) -> None:
    if not find_spec(module):
        raise UsageError(f'--{extra} needs the extra linklake[{extra}]. In its folder, run: pip install ".[{extra}]"')
