"""Thousands of real pages, each the start page of a site of its own, against tuned Scrapy."""

import contextlib
import itertools
import os

from nginx import serving_folders
from throughput import race
from wcxb import halves

from support.processes import free_port

SITES = 4_500


def measure(folder):
    with serving(folder) as (seeds, proxy):
        environment = os.environ | {"http_proxy": proxy, "no_proxy": "127.0.0.1"}
        yield from race(folder, f"{SITES:,} sites", seeds, seeds_only=True, env=environment)


@contextlib.contextmanager
def serving(folder):
    """Yields the seeds, and the proxy that answers for them. A comment keeps the copies of a page apart."""
    pages, hosts = itertools.cycle(itertools.chain(*halves())), [f"site{number}.test" for number in range(SITES)]
    for host, page in zip(hosts, pages, strict=False):
        (folder / "sites" / host).mkdir(parents=True)
        (folder / "sites" / host / "index.html").write_text(f"\ufeff{page['html']}<!-- {host} -->", "utf-8")
    port = free_port()
    with serving_folders(folder, {("127.0.0.1", port): folder / "sites/$host"}):
        yield [f"http://{host}/" for host in hosts], f"http://127.0.0.1:{port}"
