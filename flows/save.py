"""A crawl that keeps each page as a numbered file."""

from functools import partial
from pathlib import Path

from prefect import flow

from linklake.analysis.summary import Summary
from linklake.flows.crawl import run_job
from linklake.settings import Settings
from linklake.work.everyday import saving


@flow(persist_result=False)
def save(seeds: list[str], max_pages: int, folder: Path, settings: Settings) -> Summary:
    """Crawl until so many HTML pages are saved in the folder, numbered in visit order."""
    return run_job(partial(saving, max_pages, folder), seeds, settings)
