"""A recrawl of unchanged real sites: the second, and the one after 365 nightly crawls."""

import duckdb
from manuals import serving
from stopwatch import crawl, timed

from support.processes import BIN

NIGHTS = 365


def measure(folder):
    with serving(folder, copies=1) as seeds:
        first, lake = crawl(folder, seeds, "--delay", 0)
        command = [BIN / "linklake", "crawl", *seeds, "--lake", lake.path, "--max-depth", "none", "--delay", 0]
        second = timed(*command)
        add_nights(lake.path, range(3, NIGHTS + 1))
        last = timed(*command)
    for name, cost in {"the first crawl": first, "the second": second, f"number {NIGHTS + 1}": last}.items():
        ratio = cost.seconds / first.seconds
        yield f"{name}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB; {ratio:.2f} times the first"


def add_nights(lake, numbers):
    """Copies of the second crawl. The newest two get their own number; the others' large files are only linked."""
    for number in numbers:
        for path in lake.glob("tables/*/000002_*.parquet"):
            copy = path.with_name(path.name.replace("000002", f"{number:06}"))
            if path.parent.name == "crawls" or number in numbers[-2:]:
                duckdb.execute(f"copy (select * replace ({number} as crawl_id) from '{path}') to '{copy}'")
            else:
                copy.hardlink_to(path)
