"""discover, save and urls."""

import json
import random
import re
import signal

import pytest

import linklake
from linklake import api
from support.lakes import Crawled
from support.processes import cli, start, until
from support.web import Reply, page, plain, redirect

pytestmark = pytest.mark.usefixtures("fork_workers")


def test_discover_lists_the_domains_that_any_link_names(web, lake, tmp_path):
    traps = ["//example.com/file.rw", "//shop.rw.example.com/", "//co.rw/", "//barrw/"]
    portal = web.site({"/": page("//www.shop.co.rw/", "//news.rw/", *traps)}, name="portal.test")
    web.site({"/": page("//deep.rw/", head='<script src="//CDN.Images.RW./a.js"></script>')}, name="news.rw")
    web.site({"/": page("//beyond.gov.rw/")}, name="deep.rw")
    web.site({"/": page("//elsewhere.rw/")}, name="example.com")["/file.rw"] = page("//elsewhere.rw/")
    (out := tmp_path / "sites.json").write_text('\ufeff["zz.rw", "news.rw"]')
    command = ["discover", ".RW", portal.url, "--out", out, "--lake", lake.path, "--proxy", web.proxy, "--delay", 0]

    logged = re.findall(r"New domain: (\S+),", cli(*command).stderr)
    assert sorted(logged) == ["beyond.gov.rw", "deep.rw", "images.rw", "shop.co.rw"]
    assert json.loads(out.read_text()) == sorted([*logged, "news.rw", "zz.rw"])
    assert ("beyond.gov.rw" in web.named, web.named["example.com"].hits) == (False, [])
    assert lake.column("select settings->>'max_pages_per_host' from crawls") == ["100"]

    linklake.discover("rw", portal.url, out, lake=lake.path, proxy=web.proxy, delay=0, scope="any")
    assert "elsewhere.rw" in json.loads(out.read_text())


def test_discover_takes_an_international_suffix(web, lake, tmp_path):
    site = web.site({"/": page("//www.пример.рф/", "//пример.rf/")}, name="portal.test")
    linklake.discover("рф", site.url, out := tmp_path / "new/sites.json", lake=lake.path, proxy=web.proxy, max_depth=0)
    assert json.loads(out.read_text()) == ["xn--e1afmkfd.xn--p1ai"]


@pytest.mark.parametrize(
    ("tld", "content", "message"),
    [("rw", '["a.rw"', "damaged"), ("rw", '{"a.rw": 1}', "damaged"), ("rw", "[1]", "damaged")]
    + [(tld, "[]", "no public suffix") for tld in ("shop.co.rw", "http://a.rw", ".", "12")],
)
def test_discover_refuses_bad_input_and_keeps_the_file(tmp_path, tld, content, message):
    (out := tmp_path / "sites.json").write_text(content)
    with pytest.raises(linklake.UsageError, match=message):
        linklake.discover(tld, "http://127.0.0.1:9/", out, lake=tmp_path / "lake")
    assert (out.read_text(), list(tmp_path.iterdir())) == (content, [out])


def tangle(web, chance):
    """Sites with pages, errors, files and redirects. A redirect leads to a page that nothing else links to."""
    sites = [web.site() for _ in range(3)]
    urls = [site / str(n) for site in sites for n in range(12)]
    graph = {}
    for site in sites:
        for path in map(str, range(12)):
            if path in ("3", "7"):
                site[f"/{path}"] = plain("x", 404 if path == "3" else 200)
                continue
            if path in ("2", "5"):
                site[f"/{path}"], graph[site / path] = redirect(f"/{path}/"), site / f"{path}/"
                path += "/"
            graph[site / path] = chance.choices(urls, k=4)
            site[f"/{path}"] = Reply(page(*graph[site / path]).body.encode() + b"\r\n\xe9")
    return sites, graph


def visit_order(graph, seeds, order):
    queue, seen = list(seeds), set(seeds)
    while queue:
        url = queue.pop(0 if order == "bfs" else -1)
        url = graph[url] if isinstance(graph.get(url), str) else url
        if url in graph:
            yield url
            queue += [link for link in graph[url] if link not in seen and not seen.add(link)]


def saved(folder):
    lines = (folder / "index.txt").read_text().splitlines()
    found = [re.fullmatch(rf"{n}\.html \d{{4}}-\d\d-\d\d_\d\d:\d\d:\d\d (\S+)", line) for n, line in enumerate(lines)]
    assert len(list(folder.glob("*.html"))) == len(lines)
    return [match[1] for match in found]


@pytest.mark.parametrize("order", ["bfs", "dfs"])
def test_save_numbers_pages_exactly_in_order_across_a_pause(web, tmp_path, prefect, order):
    sites, graph = tangle(web, random.Random(4))
    (seeds := tmp_path / "seeds.txt").write_text(f"{sites[0] / '0'}\n{sites[1] / '1'}")
    expected = list(visit_order(graph, seeds.read_text().split(), order))[:17]
    folder = tmp_path / "pages"
    assert api.save(seeds, 17, folder, order=order, delay=0.3, max_time=1).state == "paused"
    assert saved(folder) == expected[: len(saved(folder))] != expected
    cli("save", seeds, 17, folder, order, "--delay", 0, "--contact", "me@example.org")
    assert saved(folder) == expected
    for number, url in enumerate(expected):
        site = next(site for site in sites if url.startswith(site.url))
        assert (folder / f"{number}.html").read_bytes() == site.routes[url.removeprefix(site.origin)].body
    assert Crawled(folder).column("select count(*) from pages where kind = 'html'") == [17]


def test_save_overwrites_only_its_own_files(web, tmp_path, prefect):
    site, folder = web.site().tree(5), tmp_path / "pages"
    api.save(site.url, 9, folder, delay=0)
    api.save(site.url, 2, folder, delay=0)
    assert saved(folder) == [site.url, site / "1"]
    with pytest.raises(linklake.UsageError, match="other seeds"):
        api.save(site / "1", 2, folder)
    for place, name in [(folder, "1.html"), (tmp_path, "index.txt"), (tmp_path, "0.html")]:
        (place / name).write_text("my own")
        with pytest.raises(linklake.UsageError, match=f"{name} would be overwritten"):
            api.save(site.url, 2, place)


def test_priority_urls_go_first_in_their_level(web, lake):
    site = web.site().tree(13)
    lake.crawl(site, priority=["/3$", "/5$"], max_pages=7)
    assert site.pages_requested == ["/", "/3", "/1", "/2", "/5", "/10", "/11"]


def test_urls_keeps_its_lists_current_and_goes_on(web, tmp_path, prefect):
    site = web.site().tree(30, fanout=5)
    site["/29"] = page(web.site().url, "/29#again", "/gone")
    done, todo = tmp_path / "done.txt", tmp_path / "todo.txt"
    with start("urls", site.url, "--out", tmp_path, "--delay", 0.3) as process:
        until(lambda: done.exists() and len(done.read_text().split()) > 2)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == ("", 130)
    assert todo.read_text()
    listed = cli("urls", site.url, "--out", tmp_path, "--delay", 0).stdout
    assert sorted(listed.split()) == sorted([site.url, site / "gone", *(site / str(n) for n in range(1, 30))])
    assert (done.read_text(), todo.read_text()) == (listed, "")
    (tmp_path / "lake.json").unlink()
    with pytest.raises(linklake.UsageError, match="there already"):
        api.urls(site.url, tmp_path, lake=tmp_path / "other")
