"""A run of monitor over ten thousand known sites, none of which is due."""

import statistics
import time

from stopwatch import timed
from synthetic import Host, serving

import linklake
from support.processes import BIN


def measure(folder):
    medians = []
    for count in (1, 10_000):
        lake, sites = folder / f"lake-{count}", folder / "sites.txt"
        with serving([Host(1)] * count) as (seeds, _):
            sites.write_text("\n".join(seeds))
            first = timed(BIN / "linklake", "monitor", "--lake", lake, "--allow-list", sites, "--delay", 0)
        times = []
        for _ in range(5):
            started = time.monotonic()
            assert linklake.monitor(lake=lake, allow_list=sites) == []
            times.append(time.monotonic() - started)
        medians.append(statistics.median(times))
        yield f"{count:,} sites: the first run {first.seconds:.0f} s; one with nothing due {medians[-1]:.2f} s"
    yield f"  {medians[1] / medians[0]:.1f} times a run over one site"
