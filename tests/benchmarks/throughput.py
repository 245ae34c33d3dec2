"""Real sites at --delay 0, against tuned Scrapy and wget2."""

import resource
import shutil
import sys
from pathlib import Path

from manuals import serving
from stopwatch import crawl, size_of, timed

REPEATS = 3
SCRAPY = Path(__file__).with_name("scrapy_peer.py")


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


def race(folder, name, seeds, seeds_only=False, **options):
    """Each crawler runs once for its memory, which also warms the caches, and then in turns for its time."""
    items, files, lakes = folder / "items.jsonl", folder / "files", []

    def linklake(**options):
        cost, lake = crawl(folder, seeds, "--delay", 0, "--max-depth", 0 if seeds_only else "none", **options)
        lakes.append(lake)
        return cost

    def scrapy(**options):
        items.unlink(missing_ok=True)
        return timed(sys.executable, SCRAPY, items, *seeds, *["--seeds-only"] * seeds_only, **options)

    def wget2(**options):
        shutil.rmtree(files, ignore_errors=True)
        flags = ["--quiet", "--no-proxy", "--recursive", "--level=0", "--directory-prefix", files]
        return timed("wget2", *flags, *seeds, allowed=(0, 8), **options)  # 8: some pages are 404s

    peers = [linklake, scrapy] if seeds_only else [linklake, scrapy, wget2]
    memory, times = {peer: peer(**options).megabytes for peer in peers}, {peer: [] for peer in peers}
    for peer in peers * REPEATS:
        times[peer].append(peer(watch_memory=False, **options).seconds)
    good = lakes[-1].column("select count(*) from pages where status = 200 and kind = 'html'")[0]
    with items.open("rb") as lines:
        yield f"{name}: linklake stored {good:,} good pages, Scrapy {sum(1 for _ in lines):,}"
    for peer in peers:
        seconds = ", ".join(f"{each:.1f}" for each in times[peer])
        ratios = ", ".join(f"{theirs / ours:.2f}" for theirs, ours in zip(times[scrapy], times[peer], strict=True))
        yield f"  {peer.__name__}: {seconds} s, {memory[peer]:.0f} MB; {ratios} times Scrapy's speed"
    stored = size_of(lakes[-1].path)
    yield f"  the lake: {stored / 1e6:.0f} MB, {stored / items.stat().st_size:.0%} of Scrapy's JSON Lines"
