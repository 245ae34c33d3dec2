"""The jobs behind `discover`, `save` and `urls`. Making one checks its input."""

from pathlib import Path

from linklake.errors import UsageError
from linklake.frontier.sitelists import SiteLists
from linklake.lake import crawls
from linklake.lake.layout import Lake
from linklake.outlets.found_domains import FoundDomains
from linklake.outlets.saved_pages import SavedPages
from linklake.outlets.url_lists import UrlLists
from linklake.settings import Settings
from linklake.web.domains import read_suffix
from linklake.work.job import Job


def crawling(seeds: list[str], settings: Settings) -> Job:
    return Job(seeds, settings, SiteLists(settings))


def discovering(tld: str, out: Path, seeds: list[str], settings: Settings) -> Job:
    suffix = read_suffix(tld)
    outlet = FoundDomains(out.expanduser().resolve(), suffix)
    return Job(seeds, settings, SiteLists(settings), suffix=suffix, outlet=outlet)


def saving(max_pages: int, folder: Path, seeds: list[str], settings: Settings) -> Job:
    if not 1 <= max_pages <= 10**12:
        raise UsageError(f"{max_pages} is no number of pages to save. Give 1 or more.")
    outlet, lake = SavedPages(folder.expanduser()), Lake(settings.lake)
    job = Job(seeds, settings, SiteLists(settings), max_good_pages=max_pages, outlet=outlet)
    outlet.check_ours(lake)
    latest = crawls.latest(lake) if outlet.files() and not settings.restart else None
    if difference := latest and job.difference(latest):
        raise UsageError(f"{folder} holds the pages of a crawl with {difference}. Give another folder, or --restart.")
    return job


def listing(out: Path, seeds: list[str], settings: Settings) -> Job:
    return Job(seeds, settings, SiteLists(settings), outlet=UrlLists(out.expanduser(), Lake(settings.lake)))
