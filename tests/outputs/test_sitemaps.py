import gzip
from xml.etree import ElementTree

import pytest

from linklake import CrawlError
from linklake.outputs.sitemaps import write_urls
from support.builds import build, lines_of_links
from support.processes import cli

SPACE = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def read(path):
    root = ElementTree.fromstring(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    return root.tag.removeprefix(SPACE), [each.text for each in root.iter(f"{SPACE}loc")]


def test_only_indexable_canonical_pages_are_listed(tmp_path):
    files = {
        "index.html": lines_of_links(
            "a.html?x=1&amp;y=[2]", "gone", "sub", "s%75b/index.html", "index.html", "file.pdf", "https://b.test/"
        ),
        "a.html": "<link rel=canonical href='a.html?x=1&amp;y=[2]'>",
        "hidden.html": "<meta name=robots content=noindex>",
        "moved.html": "<meta http-equiv=refresh content='0; url=/'>",
        "sub/index.html": "<p>",
        "file.pdf": "%PDF",
    }
    lake, out = ("--lake", tmp_path / "lake"), tmp_path / "sitemap.xml"
    cli(
        "check",
        build(tmp_path / "site", files),
        "--base-url",
        "https://a.test",
        "--judge-all",
        "--no-ranks",
        *lake,
        status=1,
    )
    cli("export", "--format", "sitemap", "--out", out, *lake)
    assert read(out) == ("urlset", ["https://a.test/", "https://a.test/a.html?x=1&y=%5B2%5D", "https://a.test/sub/"])


@pytest.mark.parametrize(("number", "length", "parts"), [(50_000, 1, 0), (50_001, 1, 2), (7_000, 1600, 2)])
def test_a_file_keeps_to_the_limits_on_urls_and_bytes(tmp_path, number, length, parts):
    urls, out = [f"http://a.test/{n}?{'&' * length}" for n in range(number)], tmp_path / "map.xml"
    write_urls(urls, out, out)
    files = [tmp_path / f"map-{n + 1}.xml" for n in range(parts)]
    assert read(out) == (
        ("sitemapindex", [f"http://a.test/{file.name}" for file in files]) if parts else ("urlset", urls)
    )
    assert [url for file in files or [out] for url in read(file)[1]] == urls
    assert max(file.stat().st_size for file in tmp_path.iterdir()) <= 50 * 2**20


def test_each_site_has_its_own_file_and_a_long_url_is_left_out(tmp_path):
    out = tmp_path / "map.xml.gz"
    notes = write_urls(["http://a.test/", f"http://a.test/{'x' * 2040}", "https://b.test/"], out, out)
    assert read(out) == ("sitemapindex", ["http://a.test/map-1.xml.gz", "https://b.test/map-2.xml.gz"])
    assert read(tmp_path / "map-1.xml.gz") == ("urlset", ["http://a.test/"])
    assert "Left out: 1 URL" in notes[-1]
    with pytest.raises(CrawlError, match="No page is indexable"):
        write_urls([], out, out)
