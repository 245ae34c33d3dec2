"""Checks, before any request, that what the settings call for is installed and usable."""

import socket
from importlib.util import find_spec
from urllib.parse import urlsplit

from linklake.analysis.audit.skips import Skips
from linklake.errors import CrawlError, UsageError
from linklake.fetch.http.certificates import check_tls_variables, read_authorities
from linklake.fingerprints.technologies import read_rules
from linklake.scraping.loading import load
from linklake.settings import Settings

CONNECT_SECONDS = 5


def check_requirements(settings: Settings) -> None:
    check_tls_variables()
    read_authorities(settings.ca_bundle)
    Skips.of(settings)
    for extractor in settings.extractor:
        load(extractor)
    if settings.census:
        read_rules(settings.technologies)
    if settings.renders:
        _require_extra("render", "playwright")
        from linklake.fetch.render.chromium import find_chromium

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
