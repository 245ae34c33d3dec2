"""After a power cut, any file that was being written may be empty, cut short or full of zeros."""

import itertools
import shutil

import pytest

from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.verifying import verify
from support.lakes import Crawled

HARMS = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "zeros at the start": lambda data: bytes(100) + data[100:],
    "a flipped bit": lambda data: data[:50] + bytes([data[50] ^ 1]) + data[51:],
}


@pytest.fixture(scope="module")
def site(module_web):
    return module_web.site().tree(30, fanout=2)


@pytest.fixture(scope="module")
def paused(module_lake, site):
    return module_lake.crawl(site, delay=0.1, max_time=1.5)


def damaged_copy(lake, folder, patterns, harm):
    copy = Crawled(shutil.copytree(lake.path, folder))
    for pattern in patterns:
        path = sorted(copy.path.glob(pattern))[-1]
        path.write_bytes(HARMS[harm](path.read_bytes()))
    return copy


@pytest.mark.parametrize(
    ("table", "harm"), list(zip(["links", "bodies", "requests", "pages", "urls", "crawls"], itertools.cycle(HARMS)))
)
def test_the_lake_answers_with_all_that_is_whole(paused, tmp_path, table, harm):
    lake = damaged_copy(paused, tmp_path / "lake", [f"live/{table}/*"], harm)
    whole = "select count(*), count(content_hash), (select count(distinct source_url) from all_links) from all_pages"
    ((pages, bodies, sources),) = lake.sql(f"{whole} semi join bodies using (content_hash)")
    assert 0 < pages == bodies == sources <= paused.summary.pages
    assert len(lake.sql("from all_pages")) == pages
    assert lake.sql("from all_urls")


@pytest.mark.parametrize(
    ("patterns", "harm"),
    [
        (["live/links/*", "hosts/*"], "cut short"),
        (["live/urls/*", "live/crawls/*", "manifest.json"], "cut short"),
        (["live/bodies/*", "live/urls/*", "live/crawls/*", "hosts/*"], "a flipped bit"),
        (["live/pages/*", "manifest.json", "checksums.json"], "a flipped bit"),
    ],
)
def test_the_same_command_requests_only_what_was_lost_and_ends_whole(paused, site, tmp_path, patterns, harm):
    lake = damaged_copy(paused, tmp_path / "lake", patterns, harm)
    assert verify(Lake(lake.path))[1]
    with writing(Lake(lake.path)):
        kept = set(lake.column("select url from all_pages"))
    site.hits.clear()
    lake.crawl(site)
    assert kept and not kept & {site.origin + path for path in site.pages_requested}
    assert lake.snapshot() == Crawled(tmp_path / "undisturbed").crawl(site).snapshot()


def test_without_the_manifest_a_merged_part_replaces_those_that_it_was_made_of(paused, tmp_path):
    from linklake.lake.compaction import Compaction, write_compaction
    from linklake.lake.manifest import PART_TABLES

    copy = damaged_copy(paused, tmp_path / "lake", ["manifest.json"], "empty")
    names = [path.name for path in Lake(copy.path).live_parts("pages")]
    write_compaction(Lake(copy.path), Compaction(PART_TABLES, names, Lake(copy.path).live_part("pages", 1).name))
    with writing(Lake(copy.path)):
        assert copy.sql("select url from pages order by 1") == paused.sql("select url from pages order by 1")
