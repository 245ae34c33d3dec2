"""A year of nightly crawls of a site on which one page in a hundred changes each night. YEAR_NIGHTS shortens it."""

import os
import random
import shutil
import statistics

from nginx import serving_folders
from stopwatch import size_of, timed

from support.lakes import Crawled
from support.processes import BIN, free_port

NIGHTS, PAGES, TURNS = int(os.environ.get("YEAR_NIGHTS", "365")), 500, 3


def measure(folder):
    (site := folder / "site").mkdir()
    for number in range(PAGES):
        write_page(site, number, night=0)
    (site / "index.html").write_text("".join(f'<a href="/{number}.html">{number}</a>' for number in range(PAGES)))
    lake, place = Crawled(folder / "lake"), ("127.2.0.1", free_port())
    seed = f"http://{place[0]}:{place[1]}/"
    with serving_folders(folder, {place: site}):
        shutil.copytree(lake.crawl(seed).path, first := folder / "first")
        for night in range(2, NIGHTS + 1):
            for number in random.Random(night).sample(range(PAGES), PAGES // 100):
                write_page(site, number, night)
            lake.crawl(seed)
            if night in (2, NIGHTS // 2, NIGHTS):
                yield history_of(lake, night)
        times = [[next_crawl(path, seed, folder) for path in (first, lake.path)] for _ in range(TURNS)]
    second, last = map(statistics.median, zip(*times, strict=True))
    yield f"the second crawl: {second:.1f} s; number {NIGHTS + 1}: {last:.1f} s, {last / second:.2f} times that"


def write_page(site, number, night):
    """Its last paragraph and link are the night's."""
    steady, fresh = random.Random(number), random.Random(f"{number} {night}")
    paragraphs = map(paragraph, [steady] * 9 + [fresh])
    (path := site / f"{number}.html").write_text(f"<title>Page {number}</title>{''.join(paragraphs)}")
    os.utime(path, (1e9 + night, 1e9 + night))  # nginx's ETag has whole seconds


def paragraph(chance):
    words = " ".join(f"w{chance.randrange(5000)}" for _ in range(40))
    return f'<p>{words} <a href="/{chance.randrange(PAGES)}.html">more</a>'


def history_of(lake, night):
    ((versions, links),) = lake.sql("select (select count(*) from page_history), (select count(*) from link_history)")
    size = size_of(lake.path / "tables/history_entries")
    return f"after {night} crawls: {versions:,} versions and {links:,} links in {size / 1e3:,.0f} kB"


def next_crawl(lake, seed, folder):
    """On a copy, so that each turn has the same work."""
    shutil.copytree(lake, copy := folder / "copy")
    cost = timed(
        BIN / "linklake", "crawl", seed, "--lake", copy, "--max-depth", "none", "--delay", 0, watch_memory=False
    )
    shutil.rmtree(copy)
    return cost.seconds
