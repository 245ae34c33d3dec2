"""An hour of a polite crawl, with kills, torn files, outages and restarts of Prefect's server at random.

SOAK_SECONDS in the environment gives it another length.
"""

import contextlib
import os
import random
import time
from collections import Counter

from support.lakes import Crawled
from support.processes import await_prefect, background, descendants, free_port
from support.web import Web, page, raw, redirect

SECONDS, HOSTS, DELAY = int(os.environ.get("SOAK_SECONDS", "3600")), 8, 1.0
FAULTS = ("kill", "power cut", "killed workers", "host outage", "network outage", "server restart")


class Soak(contextlib.ExitStack):
    def __init__(self, folder, web):
        super().__init__()
        self.lake, self.chance, self.faults = Crawled(folder / "lake"), random.Random(1), Counter()
        self.sites = [web.site().tree(SECONDS * 2 // 3 // (1 + n % 3), fanout=2 + n) for n in range(HOSTS)]
        self.down_until = dict.fromkeys(self.sites, 0.0)
        for site, neighbour in zip(self.sites, self.sites[1:], strict=False):
            site["/7"], site["/9"] = redirect("/60"), page(neighbour / "80", neighbour / "gone")
        for site in self.sites:
            site.robots("User-agent: *\nDisallow: /13$")
            self._make_unreliable(site)
        self.port, self.home = free_port(), folder / "prefect"
        self.server, self.crawl = self.enter_context(contextlib.ExitStack()), self.enter_context(contextlib.ExitStack())

    def run(self):
        """Returns the exit status of the last run."""
        self._start_server()
        self._start_crawl()
        last_fault, give_up = time.monotonic() + SECONDS, time.monotonic() + 2 * SECONDS
        while self.process.poll() is None and time.monotonic() < give_up:
            time.sleep(self.chance.uniform(10, 60))
            if self.process.poll() is None and time.monotonic() < last_fault:
                self._cause(self.chance.choice(FAULTS))
        return self.process.poll()

    def _cause(self, fault):
        self.faults[fault] += 1
        if fault in ("kill", "power cut"):
            self.crawl.close()
            files = [path for name in ("live", ".work", "hosts") for path in (self.lake.path / name).rglob("*.*")]
            for path in sorted(files, key=os.path.getmtime)[-6:] if fault == "power cut" else ():
                os.truncate(path, self.chance.choice([0, path.stat().st_size // 2]))
            self._start_crawl()
        elif fault == "killed workers":
            for worker in descendants(self.process):
                worker.kill()
        elif fault == "server restart":
            self.server.close()
            time.sleep(self.chance.uniform(5, 60))
            self._start_server()
        else:
            sites = self.sites if fault == "network outage" else [self.chance.choice(self.sites)]
            self.down_until |= dict.fromkeys(sites, time.monotonic() + self.chance.uniform(2, 40))

    def _make_unreliable(self, site):
        routes, missing, site.routes = site.routes, site.default, {}
        site.default = lambda hit: raw()(hit) if hit.start < self.down_until[site] else routes.get(hit.path, missing)

    def _start_server(self):
        flags = ["--host", "127.0.0.1", "--port", self.port]
        self.server.enter_context(background("server", "start", *flags, program="prefect", env=self._environment()))
        await_prefect(self._environment()["PREFECT_API_URL"])

    def _start_crawl(self):
        command = ["crawl", *(site.url for site in self.sites), "--lake", self.lake.path, "--max-depth", "none"]
        self.process = self.crawl.enter_context(background(*command, "--delay", DELAY, env=self._environment()))

    def _environment(self):
        return {"PREFECT_HOME": str(self.home), "PREFECT_API_URL": f"http://127.0.0.1:{self.port}/api"}


def tables(lake):
    """`attempts` counts a retry that a short outage caused."""
    pages = "select * exclude (crawl_id, fetched_at, elapsed_ms, attempts) from pages order by url"
    return [lake.sql(pages), *lake.snapshot()[1:]]


def measure(folder):
    with Web() as web, Soak(folder, web) as soak:
        undisturbed = Crawled(folder / "undisturbed").crawl(*soak.sites)
        for site in soak.sites:
            site.hits.clear()
        started, status = time.monotonic(), soak.run()
    gaps = [gap for site in soak.sites for gap in site.gaps()]
    yield f"{time.monotonic() - started:.0f} s, exit status {status}; faults: {dict(soak.faults)}"
    yield f"  {undisturbed.summary.pages:,} pages; the same tables: {tables(soak.lake) == tables(undisturbed)}"
    yield f"  {len(gaps):,} pauses, {sum(gap < DELAY for gap in gaps)} cut short; the shortest {min(gaps):.4f} s"
