"""The same crawls on this machine's processes, and on a Dask cluster of two one-thread workers on this machine."""

import statistics

import manuals
import synthetic
from stopwatch import crawl

from support.cluster import Cluster

REPEATS = 3


def measure(folder):
    with Cluster(folder) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        ways = {"local": (), "dask": ("--dask", cluster.address)}
        for name, flags in ways.items():
            with synthetic.serving([synthetic.Host(100, fanout=1)]) as (seeds, log):
                crawl(folder, seeds, "--delay", 0, *flags)
            yield f"{name}: a level of one page takes {(log[-1][1] - log[2][1]) / 98:.3f} s"
        times = {name: [] for name in ways}
        with manuals.serving(folder, copies=4) as seeds:
            for name, flags in [*ways.items()] * REPEATS:
                times[name].append(crawl(folder, seeds, "--delay", 0, *flags)[0].seconds)
    for name, runs in times.items():
        ratio = statistics.median(runs) / statistics.median(times["local"])
        yield f"{name}, 20 hosts: {', '.join(f'{run:.1f}' for run in runs)} s; {ratio:.2f} times the local time"
