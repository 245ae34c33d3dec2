"""Any file of a lake may be deleted, cut short or have a bit flipped, long after it was written."""

import io
import itertools
import shlex
import shutil

import duckdb
import pyarrow.parquet as pq
import pytest

import linklake
from linklake import CrawlError
from linklake.analysis.pruning import prune
from linklake.cli.main import run
from linklake.lake import parquet
from linklake.lake.folder import Folder
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.verifying import verify
from support.formats import FIXTURES
from support.lakes import Crawled
from support.listings import cached
from support.web import page

pytestmark = pytest.mark.slow
SETTINGS = {"content": True, "extractor": "support.formats:url_record"}
HARMS = ("deleted", "cut", "flipped")


def harmed(data, harm):
    if harm == "cut":
        return data[: len(data) // 2]
    place = len(data) // 2
    if data.startswith(b"PAR1") and (metadata := pq.read_metadata(io.BytesIO(data))).num_row_groups:
        column = metadata.row_group(0).column(1)
        place = (column.dictionary_page_offset or column.data_page_offset) + column.total_compressed_size - 1
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def damage(path, harm):
    path.unlink() if harm == "deleted" else path.write_bytes(harmed(path.read_bytes(), harm))


def copy_of(path, folder, name=None, harm=None):
    shutil.rmtree(folder, ignore_errors=True)
    copy = Crawled(shutil.copytree(path, folder))
    if name:
        damage(sorted(folder.glob(name))[-1], harm)
    return copy


def damaged_names(path):
    lake = Lake(path)
    return {str(file.relative_to(lake.root)) for file in verify(lake)[1]}


@pytest.fixture(scope="module")
def site(module_web):
    site = module_web.site().tree(8, fanout=2)
    site.routes = {path: cached(reply) for path, reply in site.routes.items()}
    return site


@pytest.fixture(scope="module")
def twice(module_lake, site):
    return module_lake.crawl(site, **SETTINGS).crawl(site, **SETTINGS)


def test_a_stray_file_is_no_part_of_the_lake(twice, tmp_path):
    copy = copy_of(twice.path, tmp_path / "lake")
    pages = copy.path / "tables/pages/000002_0.parquet"
    for name in ("000002_0 (1)", "000002_0.sync-conflict-20260101", "2026", "2026-01_export"):
        shutil.copy(pages, pages.with_stem(name))
    assert not damaged_names(copy.path)
    assert copy.column("select count(*) from pages") == [8]


@pytest.mark.parametrize("harm", HARMS)
def test_each_damaged_file_is_named_by_queries_and_verify_whose_advice_works(twice, tmp_path, capsys, harm):
    names = sorted(str(path.relative_to(twice.path)) for path in twice.path.rglob("[!.]*.*") if path.is_file())
    assert len(names) > 20 and not damaged_names(twice.path)
    for name in names:
        if name == "views.sql" or (name.startswith("hosts/") and harm == "deleted"):  # each run writes it anew
            continue
        lake = copy_of(twice.path, tmp_path / "it's a lake", name, harm)
        if name.startswith("tables/"):
            with pytest.raises(CrawlError, match=name):
                lake.sql(f"select count(*) from {name.split('/')[1]}")
        assert run(["verify", "--lake", str(lake.path)]) == 1
        said = capsys.readouterr().out.splitlines()
        assert said[0].startswith(f"{name} ") and "This costs" in said[1] and ": 1 damaged" in said[2]
        assert run(shlex.split(said[-1])[1:]) == 0
        assert run(["verify", "--lake", str(lake.path)]) == 0
        capsys.readouterr()
        is_essential = name.split("/")[1:2] in (["crawls"], ["pages"], ["links"], ["urls"])
        kept = [number for number in (1, 2) if not (is_essential and f"{number}_0" in name)]
        assert lake.sql("select crawl_id, count(*) from all_pages group by 1 order by 1") == [(n, 8) for n in kept]


def test_a_connection_opens_and_fails_only_for_the_damaged_table(twice, tmp_path):
    lake = copy_of(twice.path, tmp_path / "lake", "tables/links/000002*", "deleted")
    with linklake.connect(lake.path) as connection:
        assert connection.sql("select count(*) from pages").fetchall() == [(8,)]
        with pytest.raises(duckdb.Error, match=r"links/000002_0\.parquet is missing"):
            connection.sql("from links").fetchall()


def test_a_flipped_bit_fails_its_page_checksum(twice, tmp_path):
    lake = copy_of(twice.path, tmp_path / "lake", "tables/bodies/000001*", "flipped")
    with pytest.raises(OSError, match="CRC"):
        list(parquet.read(lake.path / "tables/bodies/000001_0.parquet"))


def test_a_file_that_is_put_back_counts_again_and_prune_waits_for_that(twice, tmp_path):
    lake = copy_of(twice.path, tmp_path / "lake", name := "tables/pages/000002_0.parquet", "deleted")
    with pytest.raises(CrawlError, match=name):
        prune(Lake(lake.path), 1)
    assert lake.column("select crawl_id from crawls") == [1]
    shutil.copy(twice.path / name, lake.path / name)
    assert run(["verify", "--repair", "--lake", str(lake.path)]) == 0
    assert lake.snapshot() == twice.snapshot()
    assert prune(Lake(lake.path), 1).crawls == 1 and not damaged_names(lake.path)


def test_a_writer_that_fails_at_any_change_leaves_nothing_that_looks_damaged(twice, tmp_path, monkeypatch):
    def failing(method, calls, last):
        def call(*arguments):
            if next(calls) >= last:
                raise OSError("full")
            return method(*arguments)

        return call

    for last in itertools.count():
        lake, calls = copy_of(twice.path, tmp_path / "lake"), itertools.count()
        with monkeypatch.context() as patch:
            for name in ("put", "delete"):
                patch.setattr(Folder, name, failing(getattr(Folder, name), calls, last))
            try:
                prune(Lake(lake.path), 1)
                break
            except OSError:
                assert not damaged_names(lake.path)
    assert last > 5


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("tables/bodies/000001*", "flipped"),
        ("tables/crawls/000002*", "deleted"),
        ("tables/pages/000002*", "cut"),
        ("tables/links/000002*", "deleted"),
        ("tables/urls/000002*", "flipped"),
        ("tables/contents/000001*", "cut"),
        ("tables/sites/*", "flipped"),
    ],
)
def test_a_crawl_after_damage_is_whole_and_finds_no_change(twice, site, tmp_path, name, harm):
    lake = copy_of(twice.path, tmp_path / "lake", name, harm).crawl(site, **SETTINGS)
    assert lake.summary.crawl_id == 3
    assert lake.snapshot() == twice.snapshot()
    assert lake.sql("select (select count(*) from changes), (select count(*) from contents)") == [(0, 8)]
    assert len(damaged_names(lake.path)) == ("sites" not in name)  # which each crawl writes anew


@pytest.mark.parametrize("name", ["tables/urls/000001*", "tables/full_crawls/*"])
def test_monitor_crawls_a_site_again_whose_full_crawl_is_lost(web, lake, tmp_path, name, fork_workers):
    (listing := tmp_path / "sites.txt").write_text(web.site({"/": page("/a"), "/a": page()}).url)
    settings = {"lake": lake.path, "allow_list": listing, "delay": 0, "workers": 1, "max_new_sites": 0}
    linklake.monitor(**settings)
    damage(next(lake.path.glob(name)), "flipped")
    assert [summary.statuses["ok"] for summary in linklake.monitor(**settings)] == [2]
    assert lake.sql("select (select count(*) from changes), (select count(*) from pages where status = 200)") == [
        (0, 2)
    ]


def test_a_bucket_is_checked_crawled_and_repaired_alike(twice, site, store, tmp_path):
    names = {"tables/bodies/000001_0.parquet": "flipped", "tables/pages/000002_0.parquet": "deleted"}
    copy = copy_of(twice.path, tmp_path / "lake", "tables/pages/000002*", "deleted")
    store.upload(copy.path)
    store.write(name := next(iter(names)), harmed(store.read(name), "flipped"))
    lake = Crawled(store.url)
    for name in names:
        with pytest.raises(CrawlError, match=f"{store.url}/{name}"):
            lake.sql(f"from {name.split('/')[1]}")
    assert damaged_names(store.url) == names.keys()
    assert lake.crawl(site, **SETTINGS).snapshot() == twice.snapshot()
    assert lake.sql("from changes") == [] and damaged_names(store.url) == names.keys()
    assert run(["verify", "--repair", "--lake", store.url]) == 0
    assert not damaged_names(store.url) and lake.column("select crawl_id from crawls") == [1, 3]


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_lake_without_checksums_is_checked_as_far_as_it_can_be_and_then_gets_them(name, tmp_path):
    assert not damaged_names(FIXTURES / name)
    lake = copy_of(FIXTURES / name, tmp_path / "lake", "tables/pages/000001*", "deleted")
    damage(lake.path / "tables/bodies/000001_0.parquet", "cut")
    with pytest.raises(CrawlError, match=r"pages/000001_0\.parquet is missing"):
        lake.sql("from pages")
    assert len(damaged_names(lake.path)) == 2
    with writing(Lake(lake.path)):
        assert lake.column("select distinct crawl_id from all_pages order by 1") == [2, 3]
    damage(lake.path / "tables/links/000002_0.parquet", "flipped")
    assert len(damaged_names(lake.path)) == 3
