"""The specs behind `crawl`, `discover`, `save` and `urls`. Making one checks its input."""

from pathlib import Path

from linklake.crawling.spec import CrawlSpec
from linklake.errors import UsageError
from linklake.inputs.site_lists import SiteLists
from linklake.lake import crawls
from linklake.lake.layout import Lake
from linklake.location import require_local
from linklake.outputs.found_domains import FoundDomains
from linklake.outputs.saved_pages import SavedPages
from linklake.outputs.url_lists import UrlLists
from linklake.settings import Settings
from linklake.urls.domains import read_suffix


def crawl_spec(seeds: list[str], settings: Settings) -> CrawlSpec:
    return CrawlSpec(seeds, settings, SiteLists(settings))


def discover_spec(tld: str, out: Path, seeds: list[str], settings: Settings) -> CrawlSpec:
    suffix = read_suffix(tld)
    require_local(out)
    files = FoundDomains(out.expanduser().resolve(), suffix, seeds)
    return CrawlSpec(seeds, settings, SiteLists(settings), suffix=suffix, files=files)


def save_spec(max_pages: int, folder: Path, seeds: list[str], settings: Settings) -> CrawlSpec:
    if not 1 <= max_pages <= 10**12:
        raise UsageError(f"{max_pages} is no number of pages to save. Give 1 or more.")
    files, lake = SavedPages(folder.expanduser()), Lake(settings.lake, skips_damage=True)
    spec = CrawlSpec(seeds, settings, SiteLists(settings), max_good_pages=max_pages, files=files)
    files.check_ours(lake)
    latest = crawls.latest(lake) if files.files() and not settings.restart else None
    if difference := latest and spec.difference(latest):
        raise UsageError(f"{folder} holds the pages of a crawl with {difference}. Give another folder, or --restart.")
    return spec


def urls_spec(out: Path, seeds: list[str], settings: Settings) -> CrawlSpec:
    return CrawlSpec(seeds, settings, SiteLists(settings), files=UrlLists(out.expanduser(), Lake(settings.lake)))
