"""A polite crawl of many unequal hosts that link to each other, against Scrapy set up for a broad crawl."""

import heapq
import itertools
import random
import sys
from collections import defaultdict
from pathlib import Path

from stopwatch import crawl, timed
from synthetic import Host, serving

HOSTS, SEEDS, MOST_PAGES, WEBS = 300, 30, 60, 2
DELAY, TIMEOUT, NEVER = 1.0, 10, 10**6


def measure(folder):
    for number in range(1, WEBS + 1):
        hosts = make_web(random.Random(number))
        ideal = ideal_arrivals(hosts)
        yield f"web {number}: {len(ideal):,} pages, ideally in {ideal[-1]:.0f} s"
        for name, run in {"linklake": run_linklake, "scrapy": run_scrapy}.items():
            with serving(hosts) as (homes, log):
                cost = run(folder, homes[:SEEDS])
            yield f"  {name}: {figures(hosts, ideal, log)}; the whole process {cost.seconds:.0f} s"


def run_linklake(folder, seeds):
    return crawl(folder, seeds, "--scope", "any", "--delay", DELAY, "--timeout", TIMEOUT)[0]


def run_scrapy(folder, seeds):
    peer = Path(__file__).with_name("scrapy_peer.py")
    return timed(sys.executable, peer, folder / "items.jsonl", *seeds, "--broad", DELAY, TIMEOUT)


def make_web(chance):
    """Most hosts are small and quick. Of each 25, one is slow, one asks for a Crawl-delay and one never answers."""
    hosts = []
    for number in range(HOSTS):
        pages = min(MOST_PAGES, 1 + int(chance.lognormvariate(1.8, 1.3)))
        fanout = max(1 + pages // 15, round(2 ** chance.uniform(0, 5)))
        usual = Host(pages, fanout, chance.triangular(0.02, 0.4, 0.08))
        unusual = {
            7: usual._replace(pages=1 + pages // 3, latency=2.0),
            15: usual._replace(pages=1 + pages // 5, crawl_delay=4),
            23: usual._replace(latency=NEVER),
        }
        host = unusual.get(number % 25, usual)
        sources = [0, 0, *(chance.randrange(host.pages) for _ in range(1 + host.pages // 4))]
        hosts.append(host._replace(outlinks=tuple((page, chance.randrange(HOSTS)) for page in sources)))
    return hosts


def pause_of(host):
    return max(DELAY, host.crawl_delay)


def ideal_arrivals(hosts):
    """When each page would arrive at a crawler that takes no time, and asks each host in the order of discovery."""
    last_reply, seen, replies, arrivals = {}, set(), [], []

    def discover(now, number, page):
        host = hosts[number]
        if (number, page) not in seen and host.latency != NEVER:
            seen.add((number, page))
            before = last_reply.get(number, now + host.latency)  # robots.txt comes first
            last_reply[number] = max(now, before + pause_of(host)) + host.latency
            heapq.heappush(replies, (last_reply[number], number, page))

    for number in range(SEEDS):
        discover(0.0, number, 0)
    while replies:
        now, number, page = heapq.heappop(replies)
        arrivals.append(now)
        for target in hosts[number].linked_pages(page):
            discover(now, number, target)
        for other in hosts[number].linked_hosts(page):
            discover(now, other, 0)
    return arrivals


def figures(hosts, ideal, log):
    by_host = defaultdict(list)
    for number, start, end in sorted(log):
        by_host[number].append((start, end))
    began = min(start for _, start, _ in log)
    real = sorted(end - began for hits in by_host.values() for _, end in hits[1:])  # without robots.txt
    assert len(real) == len(ideal), f"{len(real)} requests for {len(ideal)} pages"
    cut_short = sum(
        start - end < pause_of(hosts[number])
        for number, hits in by_host.items()
        for (_, end), (start, _) in itertools.pairwise(hits)
    )
    most = len(ideal) * 9 // 10
    return (
        f"{ideal[most] / real[most]:.0%} of the ideal speed for nine pages in ten, "
        f"{ideal[-1] / real[-1]:.0%} for all; {cut_short:,} pauses cut short"
    )
