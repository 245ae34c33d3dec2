"""With default politeness, how near a crawl of equal hosts comes to the speed that the pauses allow."""

import itertools

from stopwatch import crawl
from synthetic import Host, serving

HOSTS, HOST, DELAY = 300, Host(31, latency=0.1), 1.0


def measure(folder):
    with serving([HOST] * HOSTS) as (seeds, log):
        cost, _ = crawl(folder, seeds)
    allowed = (HOST.pages + 1) * (HOST.latency + DELAY) - DELAY  # robots.txt is a request too
    taken = max(end for _, _, end in log) - min(start for _, start, _ in log)
    pause = min(b[1] - a[2] for a, b in itertools.pairwise(sorted(log)) if a[0] == b[0])
    yield f"{HOSTS} even hosts: {len(log):,} replies in {taken:.1f} s, {allowed / taken:.0%} of the ideal speed"
    yield f"  shortest pause {pause:.4f} s; the whole process {cost.seconds:.1f} s"
