"""A crawl that keeps lists of the URLs visited and waiting."""

from functools import partial
from pathlib import Path

from prefect import flow

from linklake.analysis.summary import Summary
from linklake.flows.crawl import run_job
from linklake.settings import Settings
from linklake.work.everyday import listing


@flow(persist_result=False)
def urls(seeds: list[str], out: Path, settings: Settings) -> Summary:
    """Crawl a site, and keep done.txt and todo.txt current in a folder."""
    return run_job(partial(listing, out), seeds, settings)
