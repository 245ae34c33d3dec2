"""A crawl that keeps lists of the URLs fetched and pending."""

from functools import partial
from pathlib import Path

from prefect import flow

from linklake.analysis.summary import Summary
from linklake.crawling.commands import urls_spec
from linklake.flows.crawl import run_crawl
from linklake.settings import Settings


@flow(persist_result=False)
def urls(seeds: list[str], out: Path, settings: Settings) -> Summary:
    """Crawl a site, and keep done.txt and todo.txt current in a folder."""
    return run_crawl(partial(urls_spec, out), seeds, settings)
