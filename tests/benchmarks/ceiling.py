"""With default politeness, how near the crawl comes to the speed that the pauses allow."""

import itertools
from collections import defaultdict

from stopwatch import crawl
from synthetic import Host, serving

DELAY = 1.0
USUAL = Host(31, latency=0.1)
WEBS = {
    "300 even hosts": [USUAL] * 300,
    "300 hosts of 1 to 61 pages, 2 to 21 wide": [Host(1 + n % 61, 2 + n % 20, 0.1) for n in range(300)],
    "5% slow (2 s a reply)": [USUAL] * 285 + [Host(31, latency=2)] * 15,
    "5% dead (never answer)": [USUAL] * 285 + [Host(31, latency=10**6)] * 15,
}


def measure(folder):
    for name, hosts in WEBS.items():
        with serving(hosts) as (seeds, log):
            crawl(folder, seeds)
        by_host = defaultdict(list)
        for host, start, end in sorted(log):
            by_host[host].append((start, end))
        allowed = max(len(hits) * (hosts[host].latency + DELAY) - DELAY for host, hits in by_host.items())
        taken = max(end for _, _, end in log) - min(start for _, start, _ in log)
        pause = min(b[0] - a[1] for hits in by_host.values() for a, b in itertools.pairwise(hits))
        yield f"{name}: {len(log):,} replies in {taken:.1f} s, {allowed / taken:.0%}; shortest pause {pause:.4f} s"
