"""The lakes in tests/fixtures, one for each format.

When the format changes, add one: `cd tests && uv run python -m support.formats`. The older ones stay as they are.
"""

import json
import shutil
import tempfile
import time
from pathlib import Path

import linklake
from linklake.analysis.connection import open_catalog
from linklake.analysis.dictionary import relations
from linklake.lake.checksums import from_json, to_json
from linklake.lake.layout import Lake
from linklake.lake.schema import FORMAT, TABLES
from support.lakes import Crawled
from support.listings import FEED_TAG, rss, sitemap
from support.processes import ROOT, background, until
from support.web import Web, page, redirect

FIXTURES = ROOT / "tests/fixtures"


def site_of_the_fixtures(web):
    site = web.site(name="old.test").tree(12, fanout=8)
    site.robots("User-agent: *\nDisallow: /private")
    site["/"] = page(*(f"/{n}" for n in range(1, 9)), "/private", "//other.test/", head=FEED_TAG.format("/feed"))
    site.routes |= {"/3": redirect("/4"), "/8": page("/gone"), "/feed": rss("/1"), "/sitemap.xml": sitemap("/2")}
    return site


def fingerprint(lake, name, columns):
    """The number of rows, and a hash of all their values."""
    row = "[" + ", ".join(f'"{column}"::varchar' for column in columns) + "]::varchar"
    return list(lake.sql(f"select count(*), md5(string_agg({row}, '' order by {row})) from {name}")[0])


def copy_fixture(name, lake):
    """Copy a lake as if its robots.txt files had just been read, and return its recorded contents."""
    shutil.copytree(FIXTURES / name, lake.path)
    age_robots(lake, 0)
    return json.loads((FIXTURES / f"{name}.json").read_text())


def age_robots(lake, age):
    for path in lake.path.glob("hosts/*.json"):
        entry = from_json(path.read_bytes())
        entry["at"] = time.time() - age
        for robots in (robots for host in entry["hosts"].values() for robots in host["robots"].values()):
            robots["read_at"] = entry["at"]
        path.write_bytes(to_json(entry))


def url_record(page):
    yield {"url": page.url}


def make(lake):
    """A full crawl by monitor, a finished crawl, and one that was killed in mid-level."""
    with Web() as web, tempfile.TemporaryDirectory() as folder:
        site = site_of_the_fixtures(web)
        (listing := Path(folder, "sites.txt")).write_text(site.url)
        linklake.monitor(lake=lake.path, allow_list=listing, proxy=web.proxy, delay=0, max_new_sites=0)
        lake.crawl(site, proxy=web.proxy, content=True, extractor="support.formats:url_record")
        site.hits.clear()
        with background("crawl", site.url, "--lake", lake.path, "--proxy", web.proxy, "--max-depth", "none"):
            until(lambda: len(site.hits) > 6)
    for path in [lake.path / ".lock", *lake.path.glob(".*.held"), *lake.path.rglob("plan.pickle")]:
        path.unlink()
    shutil.rmtree(next(lake.path.glob(".work/*/frontier")))


def write_contents(path):
    """Record beside a lake what its writer reads in it."""
    columns = {table.name: table.names for table in relations(open_catalog(Lake(path)))}
    stored = [name for name in columns if name.removeprefix("all_") in TABLES]
    rows = {name: fingerprint(Crawled(path), name, columns[name]) for name in stored}
    path.with_suffix(".json").write_text(json.dumps({"columns": columns, "rows": rows}, indent=1) + "\n")


if __name__ == "__main__":
    (path := FIXTURES / f"format-{FORMAT}").mkdir()
    make(Crawled(path))
    write_contents(path)
