"""The lake `paused-escapes` in tests/fixtures, and its site, which spells percent escapes in both cases.

Release 0.1.0 wrote it, by `python -m support.escapes ITS_PROGRAM FOLDER` in tests/. It stays as it is.
"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from linklake.urls.normalize import upper_escapes
from support.listings import FEED_TAG, cached, rss, sitemap
from support.web import Web, page, redirect

SETTINGS = {"max_depth": 2, "sitemaps": True, "feeds": True, "assets": True}
FLAGS = ["--max-depth", "2", "--sitemaps", "--feeds", "--assets", "--delay", "0", "--workers", "1"]
SEED = "http://escapes.test/%c3%a0"
MAX_TIME = 15


def site_with_escapes(web):
    site = web.site(name="escapes.test")
    site.robots("Sitemap: http://escapes.test/m%c3%a4p.xml")
    first = ["/caf%c3%a9", "/b%c3%b6th", "/b%C3%B6th", "/%D0%B0", "/%d0%b1", "/near%c3%a9", "/moved", "/slow"]
    head = FEED_TAG.format("/f%c3%a9ed") + '<script src="/%c3%a9.js"></script>'
    in_either_case = {
        "/%c3%a0": page(*first, "/g%c3%b6ne", head=head),
        "/caf%c3%a9": cached(page("/two%c3%a9", "/two%C3%A9", head='<link rel=canonical href="/caf%c3%a9">')),
        "/b%c3%b6th": page("/under%c3%a9", title="both"),
        "/near%c3%a9": page(title="near"),
        "/two%c3%a9": page("/near%C3%A9", title="two"),  # beyond the depth limit in this spelling
        "/under%c3%a9": page(title="under"),
        "/listed%c3%a9": page(title="listed"),
        "/m%c3%a4p.xml": sitemap("http://escapes.test/listed%c3%a9"),
        "/f%c3%a9ed": rss("/caf%c3%a9"),
        "/%c3%a9.js": page(),
    }
    for path, reply in in_either_case.items():
        site[path] = site[upper_escapes(path)] = reply
    site.routes |= {"/%D0%B0": redirect("/%d0%b0"), "/%d0%b0": page("/caf%c3%a9", title="insists on lower case")}
    site.routes |= {"/%d0%b1": redirect("/%D0%B1"), "/%D0%B1": page(title="insists on upper case")}
    site.routes |= {"/moved": redirect("/caf%c3%a9"), "/slow": page("/last"), "/last": page(title="last")}
    return site


def make(program, path):
    """A finished crawl, and one that pauses before level 2."""
    with Web() as web:
        site = site_with_escapes(web)
        command = [program, "crawl", SEED, "--lake", path, "--proxy", web.proxy, *FLAGS]
        subprocess.run(command, check=True)
        site["/slow"] = replace(site.routes["/slow"], latency=MAX_TIME + 2)
        subprocess.run([*command, "--max-time", str(MAX_TIME)], check=True)
    (path / ".lock").unlink()
    shutil.rmtree(next(path.glob(".work/*/frontier")))


if __name__ == "__main__":
    make(sys.argv[1], Path(sys.argv[2]))
