"""A crawl on a cluster whose members share nothing but a network. flows/test_bucket_crawls.py runs it."""

import os
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

import distributed
import psutil

from support import buckets
from support.lakes import Crawled
from support.machines import HERE, Machines
from support.processes import await_prefect, prefect_server, start, until
from support.web import Web

DELAY, PAGES = 0.1, 130
DASK = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "15s", "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "15s"}
QUIET = ("--host", "{host}", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def is_fetching(worker, sites):
    """Whether this machine holds a connection to one of the sites."""
    hosts = {site.host for site in sites}
    children = psutil.Process(worker.pid).children()
    peers = (
        line.split()[2][:8]
        for child in children
        for line in Path(f"/proc/{child.pid}/net/tcp").read_text().splitlines()
    )
    return any(".".join(map(str, bytes.fromhex(peer)[::-1])) in hosts for peer in peers if peer != "rem_addr")


def main(disk):
    with (
        Machines(disk) as machines,
        prefect_server("--no-services") as prefect,
        buckets.s3_server() as port,
        buckets.Store(port, HERE) as store,
        Web() as web,
    ):
        os.environ["PREFECT_API_URL"], tempfile.tempdir = prefect, str(disk)
        sites = [machines.add_site(web).tree(PAGES, fanout=PAGES // 2) for _ in range(3)]
        scheduler = machines.start("dask", "scheduler", *QUIET, env=DASK)
        address = f"tcp://{scheduler.host}:8786"
        options = ("--nthreads", 1, "--no-nanny")
        workers = [machines.start("dask", "worker", address, *options, *QUIET, env=DASK) for _ in range(3)]
        await_prefect(prefect)
        undisturbed = Crawled(disk / "undisturbed").crawl(*sites).snapshot()
        for site in sites:
            site.hits.clear()
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(len(workers), timeout=120)
            assert not any(client.run(os.path.exists, str(disk / "undisturbed")).values())

        flags = ["--lake", store.url, "--max-depth", "none", "--delay", DELAY, "--dask", address]
        with start("crawl", *(site.url for site in sites), *flags, env={"TMPDIR": str(disk)}) as crawl:
            until(lambda: min(len(site.hits) for site in sites) > 6 or crawl.poll() is not None)
            assert all(is_fetching(worker, sites) for worker in workers), crawl.communicate()
            workers[0].kill()
            machines.cut_off(workers[1], scheduler.host, HERE)  # it can still reach the sites
            output = crawl.communicate(timeout=400)
        assert crawl.returncode == 0, output
        for ours, theirs in zip(Crawled(store.url).snapshot(), undisturbed, strict=True):
            assert ours == theirs, next(pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1])
        assert min(gap for site in sites for gap in site.gaps()) >= DELAY
        repeated = [len(site.requested) - len(set(site.requested)) for site in sites]
        assert max(repeated) <= 15 / DELAY / 2
        print(f"Of {PAGES} pages a site, these many were requested again: {repeated}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
