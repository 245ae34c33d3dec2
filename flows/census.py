"""A crawl of a list's start pages, with the few files that tell of each site."""

from typing import Annotated

from linklake.analysis.summary import Summary
from linklake.crawling.commands import crawl_spec
from linklake.flows.crawl import run_crawl
from linklake.runtime.declaring import flow
from linklake.settings import CensusSettings
from linklake.settings.form import FIELD_DEFAULTS, Domains


@flow
def census(
    seeds: Domains = [],  # noqa: B006 - never changed
    settings: Annotated[CensusSettings, FIELD_DEFAULTS] = CensusSettings(),  # noqa: B008 - frozen
) -> Summary:
    """Visit each domain of a list, and give it a row in `census`: whether it is alive, and what it runs."""
    return run_crawl(crawl_spec, seeds, settings)
