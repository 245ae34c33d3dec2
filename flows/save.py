"""A crawl that keeps each page as a numbered file."""

from functools import partial

from linklake.analysis.summary import Summary
from linklake.crawling.commands import save_spec
from linklake.flows.crawl import run_crawl
from linklake.runtime.declaring import flow
from linklake.settings import Settings
from linklake.settings.form import PagesFolder, PagesToSave, Seeds


@flow
def save(seeds: Seeds, max_pages: PagesToSave, folder: PagesFolder, settings: Settings) -> Summary:
    """Crawl until so many HTML pages are saved in the folder, numbered in crawl order."""
    return run_crawl(partial(save_spec, max_pages, folder), seeds, settings)
