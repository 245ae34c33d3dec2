"""Real sites at --delay 0, against tuned Scrapy and wget2."""

import resource
import shutil
import statistics
import sys
from pathlib import Path

from manuals import serving
from stopwatch import crawl, size_of, timed

REPEATS = 3


def measure(folder):
    with serving(folder, copies=4) as seeds:
        yield from race(folder, "20 hosts", seeds)
        yield from race(folder, "5 hosts", seeds[:5])
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        cost, lake = crawl(folder, seeds[3:4], "--delay", 0)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cores = (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / cost.seconds
        pages = lake.column("select count(*) from pages")[0]
        yield f"1 host, {pages:,} pages: {cost.seconds:.1f} s, with {cores:.2f} cores busy, start-up included"


def race(folder, name, seeds):
    costs = {"linklake": [], "scrapy": [], "wget2": []}
    items, files = folder / "items.jsonl", folder / "files"
    for _ in range(REPEATS):
        cost, lake = crawl(folder, seeds, "--delay", 0)
        costs["linklake"].append(cost)
        items.unlink(missing_ok=True)
        costs["scrapy"].append(timed(sys.executable, Path(__file__).with_name("scrapy_peer.py"), items, *seeds))
        wget = ["wget2", "--quiet", "--no-proxy", "--recursive", "--level=0", "--directory-prefix", files]
        costs["wget2"].append(timed(*wget, *seeds, allowed=(0, 8)))  # 8: some pages are 404s
        shutil.rmtree(files)
    good = lake.column("select count(*) from pages where status = 200 and kind = 'html'")[0]
    with items.open("rb") as lines:
        yield f"{name}: linklake stored {good:,} good pages, Scrapy {sum(1 for _ in lines):,}"
    medians = {peer: statistics.median(cost.seconds for cost in runs) for peer, runs in costs.items()}
    for peer, runs in costs.items():
        times = ", ".join(f"{cost.seconds:.1f}" for cost in runs)
        memory = max(cost.megabytes for cost in runs)
        yield f"  {peer}: {times} s, {memory:.0f} MB; {medians['scrapy'] / medians[peer]:.2f} times Scrapy's speed"
    stored = size_of(lake.path)
    yield f"  the lake: {stored / 1e6:.0f} MB, {stored / items.stat().st_size:.0%} of Scrapy's JSON Lines"
