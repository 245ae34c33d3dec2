"""A crawl that keeps lists of the URLs fetched and pending."""

from functools import partial

from linklake.analysis.summary import Summary
from linklake.crawling.commands import urls_spec
from linklake.flows.crawl import run_crawl
from linklake.runtime.declaring import flow
from linklake.settings import Settings
from linklake.settings.form import ListsFolder, Seeds


@flow
def urls(seeds: Seeds, out: ListsFolder, settings: Settings) -> Summary:
    """Crawl a site, and keep done.txt and todo.txt current in a folder."""
    return run_crawl(partial(urls_spec, out), seeds, settings)
