"""A crawl that keeps a list of the domains under a suffix."""

from functools import partial
from pathlib import Path
from typing import Annotated

from linklake.analysis.summary import Summary
from linklake.crawling.commands import discover_spec
from linklake.flows.crawl import run_crawl
from linklake.runtime.declaring import flow
from linklake.settings import DiscoverSettings
from linklake.settings.form import FIELD_DEFAULTS, DomainsFile, Seeds, Suffix


@flow
def discover(
    tld: Suffix,
    seeds: Seeds,
    out: DomainsFile = Path("sites.json"),
    settings: Annotated[DiscoverSettings, FIELD_DEFAULTS] = DiscoverSettings(),  # noqa: B008 - frozen
) -> Summary:
    """Crawl the seeds' hosts and every host under a suffix, and add each domain under it to a JSON file."""
    return run_crawl(partial(discover_spec, tld, out), seeds, settings)
