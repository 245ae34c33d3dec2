"""The benchmark of a whole life, in small. With limits of a few megabytes, every step runs out of memory at first."""

from pathlib import Path

import duckdb
import pytest

from linklake import crawl
from linklake.sites.menus import Menus

pytestmark = pytest.mark.slow


def test_every_step_finishes_however_low_the_memory_limits_start(tmp_path, prefect, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).with_name("benchmarks"))
    import life

    wide, deep, small = life.SHAPES.values()
    hosts = [wide._replace(pages=600), deep._replace(pages=200), *[small._replace(pages=10)] * 40]
    assert list(dict(life.live(tmp_path / "life", hosts, megabyte=10_000))) == list(life.steps(tmp_path))


@pytest.mark.parametrize("method", ["__init__", "main_hashes"])
def test_pages_are_published_when_their_menus_cannot_be_found(web, lake, fork_workers, monkeypatch, method):
    def fail(*arguments):
        raise duckdb.OutOfMemoryException("the machine has no more")

    monkeypatch.setattr(Menus, method, fail)
    site = web.site().tree(12)
    assert crawl([site.url], lake=lake.path, delay=0, max_depth=None).state == "finished"
    assert lake.column("select count(*) from pages where main_hash = text_hash") == [12]
