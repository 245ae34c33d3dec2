"""The paused lakes in tests/fixtures, and the webs that they were crawled from.

Release 0.1.0 wrote them, by `python -m support.paused` in tests/. They stay as they are.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import linklake
from support.formats import FIXTURES, write_contents
from support.lakes import Crawled
from support.listings import FEED_TAG, rss, sitemap
from support.web import Web, page, redirect

MAX_TIME = 15
LONGEST_INTERVAL = 10**9  # 31 years, so that no site falls due
BUDGET = 42


def outlast_max_time(site, path):
    site[path] = replace(site.routes[path], latency=MAX_TIME + 2)


class BudgetedCrawl:
    """Three hosts. It pauses in level 2, and its page budget runs out in level 3."""

    name = "paused-crawl"

    def __init__(self, web):
        self.web = web
        fanouts = {"a.test": 3, "b.test": 2, "c.test": 2}
        self.sites = a, b, c = [web.site(name=name).tree(20, fanout) for name, fanout in fanouts.items()]
        a.robots("User-agent: *\nDisallow: /private")
        a["/"] = page("/1", "/2", "/3", "/moved", "/private", "//outside.test/")
        a.routes |= {"/moved": redirect("/moved-again", 301), "/moved-again": redirect("/19")}
        a.routes |= {"/4": redirect(b / "18"), "/9": redirect(c / "19"), "/10": page("/gone")}
        b.routes |= {"/3": redirect("/1"), "/6": redirect("/17")}

    def prepare(self, lake):
        """Nothing comes before this crawl."""

    def slow_down(self):
        for site, path in zip(self.sites, ["/6", "/4", "/4"], strict=True):
            outlast_max_time(site, path)

    def run(self, lake, **settings):
        lake.crawl(*self.sites, proxy=self.web.proxy, max_pages=BUDGET, **settings)


class Monitoring:
    """A full crawl and a feed crawl of one site, then a full crawl of two more that pauses in level 1."""

    name = "paused-monitor"

    def __init__(self, web):
        self.web = web
        self.sites = [web.site(name=f"{name}.test").tree(8, fanout=4) for name in ("news", "shop", "blog")]
        for site in self.sites:
            site["/"] = page("/1", "/2", "/3", "/4", "//outside.test/", head=FEED_TAG.format("/feed"))
            site.routes |= {"/4": redirect("/5"), "/feed": rss("/1"), "/sitemap.xml": sitemap(site / "7")}

    def prepare(self, lake):
        news = self.sites[0]
        self._monitor(lake, [news], feed_interval=0.001)
        news.routes |= {"/feed": rss("/1", "/new"), "/new": page("/", title="new")}
        self._monitor(lake, [news])

    def slow_down(self):
        outlast_max_time(self.sites[1], "/2")

    def run(self, lake, **settings):
        self._monitor(lake, self.sites, **settings)

    def _monitor(self, lake, sites, **settings):
        (listing := lake.path.with_name("sites.txt")).write_text("\n".join(site.url for site in sites))
        settings = {"full_interval": LONGEST_INTERVAL, "feed_interval": LONGEST_INTERVAL, "max_new_sites": 0} | settings
        linklake.monitor(lake=lake.path, allow_list=listing, proxy=self.web.proxy, delay=0, workers=1, **settings)


SCENARIOS = [BudgetedCrawl, Monitoring]


def remove_folder_name(lake, folder):
    """`crawls.settings` holds the allow list's absolute path. This is the one change to what the release wrote."""
    for path in lake.path.glob("*/crawls/*.parquet"):
        table = pq.read_table(path)
        texts = table["settings"].to_pylist()
        if (relative := [text.replace(f"{folder}/", "") for text in texts]) != texts:
            index = table.column_names.index("settings")
            pq.write_table(table.set_column(index, table.field(index), pa.array(relative)), path)


def make(scenario, folder):
    lake = Crawled(folder / scenario.name)
    scenario.prepare(lake)
    scenario.slow_down()
    scenario.run(lake, max_time=MAX_TIME)
    (lake.path / ".lock").unlink()
    remove_folder_name(lake, folder)
    write_contents(shutil.copytree(lake.path, FIXTURES / scenario.name))


if __name__ == "__main__":
    for scenario in SCENARIOS:
        with Web() as web, tempfile.TemporaryDirectory() as folder:
            make(scenario(web), Path(folder))
