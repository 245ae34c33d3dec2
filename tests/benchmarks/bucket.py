"""The same crawls into a folder and into a bucket, what a polite crawl asks of the store, and what a query reads."""

import collections
import random

import manuals
import synthetic
import uneven
from stopwatch import crawl, size_of

from support import buckets
from support.lakes import Crawled
from support.processes import cli

LATENCIES = (0.0, 0.03)
HOST_SECONDS = 15  # the uneven web's hosts are cut down to this, so that a crawl takes under a minute


def measure(folder):
    with buckets.s3_server() as port:
        with manuals.serving(folder, copies=1) as seeds:
            local, lake = crawl(folder, seeds, "--delay", 0)
            yield f"five real sites: {local.seconds:.1f} s in a folder of {size_of(lake.path) / 1e6:.0f} MB"
            for latency in LATENCIES:
                with buckets.Store(port) as store:
                    yield in_bucket(store, latency, local, folder, seeds, "--delay", 0)[0]
                    yield from () if latency else queries(store)
        yield from polite_crawls(folder, port)


def polite_crawls(folder, port):
    hosts = list(map(cut_down, uneven.make_web(random.Random(1))))
    flags = ("--scope", "any", "--delay", uneven.DELAY, "--timeout", 4, "--retries", 0)
    with synthetic.serving(hosts) as (homes, _):
        local = crawl(folder, homes[: uneven.SEEDS], *flags)[0]
        yield f"the uneven web: {local.seconds:.1f} s in a folder"
        for latency in LATENCIES:
            with buckets.Store(port) as store:
                line, cost = in_bucket(store, latency, local, folder, homes[: uneven.SEEDS], *flags)
                yield line
                if not latency:
                    yield f"    at that pace, an hour takes {kinds_of(store.calls, 3600 / cost.seconds)}"


def cut_down(host):
    return host._replace(pages=min(host.pages, 1 + int(HOST_SECONDS / (uneven.pause_of(host) + host.latency))))


def in_bucket(store, latency, local, folder, seeds, *flags):
    store.latency = latency
    cost = crawl(folder, seeds, *flags, "--lake", store.url)[0]
    line = (
        f"  in a bucket, {1000 * latency:.0f} ms added: {cost.seconds:.1f} s, "
        f"{cost.seconds / local.seconds:.2f} times; "
        f"{kinds_of(store.calls)}; {store.bytes_written / 1e6:.0f} MB written"
    )
    return line, cost


def queries(store):
    lake = Crawled(store.url)
    (content_hash,) = lake.column("select median(content_hash) from pages")
    for name, query in {
        "count(*) of pages": "select count(*) from pages",
        "one body": f"select octet_length(body) from bodies where content_hash = '{content_hash}'",
    }.items():
        store.reset_counts()
        cli("sql", query, "--lake", store.url)
        yield f"    {name}: {store.bytes_read / 1e3:,.0f} kB in {len(store.calls)} calls"


def kinds_of(calls, factor=1):
    """As S3 prices them: a listing costs as much as a write."""
    counts = collections.Counter(
        "reads" if call.method in ("GET", "HEAD") and "list-type" not in call.target else "writes and listings"
        for call in calls
    )
    return ", ".join(f"{count * factor:,.0f} {kind}" for kind, count in sorted(counts.items()))
