"""What a damaged file costs, and how the lake is made whole without it."""

from pathlib import Path

from linklake.lake import snapshots
from linklake.lake.contents import BY_CRAWL
from linklake.lake.inventory import ESSENTIAL, Damage, lost_crawls
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.manifest import PART_TABLES, crawl_of
from linklake.lake.schema import RANKS, SNAPSHOTS
from linklake.lake.verifying import verify

COSTS = {
    **dict.fromkeys(ESSENTIAL, "all of crawl {}, which would else seem to have found less than it did"),
    "requests": "rows of `requests` of crawl {}",
    "site_files": "rows of `site_files` of crawl {}",
    "records": "rows of `records` of crawl {}, until `linklake extract` is run again",
    "bodies": "the bodies that crawl {} was the first to store. The next crawl fetches those that are still served",
    "contents": "rows of `contents`, until `linklake extract --content` is run again",
    "sites": "the sites' profiles and monitor's schedule, which start afresh",
    "feeds": "the list of feeds, until their sites are crawled in full again",
    "site_links": "the links between sites, until they are crawled again",
    "full_crawls": "monitor's list of full crawls, so that it crawls all sites again and has nothing to compare with",
    "pruned_hosts": "what `domains` knows from pruned crawls",
    "history_entries": "what the histories know from pruned crawls. The rest is read again from the other crawls",
    "pruned_texts": "the texts that `page_history` has from pruned crawls",
    "outbox": "the messages of --notify that have not been delivered",
    **{table.name: "these ranks, until the next crawl" for table in RANKS},
}


def cost_of(lake: Lake, path: Path) -> str:
    table = path.parent.name
    if path.is_relative_to(lake.tables):
        return COSTS[table].format(crawl_of(path))
    if path.is_relative_to(lake.live) and table in PART_TABLES:
        return f"some pages of the unfinished crawl {crawl_of(path)}, which are requested again when it resumes"
    if path.is_relative_to(lake.live):
        return f"a slower resume of the unfinished crawl {crawl_of(path)}"
    if path.parent == lake.hosts:
        return "some hosts' pauses, and their robots.txt, which is read again"
    return "no rows: it is written again from the other files"


def repair(lake: Lake) -> Damage:
    """Delete the damaged files, and the crawls that are lost with them. Returns those that it found."""
    found = verify(lake)[1]
    with writing(lake, trusting=False):
        inventory = lake.inventory
        lost = lost_crawls(left_out := inventory.left_out())
        if max([0, *lake.published(), *lost]) in lost:  # the ranks are of the latest crawl
            for table in RANKS:
                snapshots.replace(lake, table, [])
        for table in (table for table in SNAPSHOTS if left_out.keys() & inventory.files(table.name)):
            snapshots.replace(lake, table, [])
        # The damaged files go last: until then they keep the rest of their crawls out of the views.
        rest = [path for table in BY_CRAWL for path in inventory.files(table) if crawl_of(path) in lost]
        for paths in ([path for path in rest if path not in left_out], list(inventory.left_out())):
            with inventory.changing(paths):
                lake.storage.delete(paths)
    return {path: problem for path, problem in found.items() if path in left_out or lake.tables not in path.parents}
