"""Every query on the frontier stays within its memory limit, whatever the spread of URLs over hosts.

The limit and the sizes are a quarter of the real ones, to save time. FRONTIER_SCALE=4 tries those.
"""

import os
from collections import Counter

import pytest

from linklake.frontier import database, selection
from linklake.lake import memory
from support.frontiers import BareFrontier
from support.graphs import Node

SCALE = int(os.environ.get("FRONTIER_SCALE", "1"))
MANY = 250_000 * SCALE
# The number of URLs, and SQL for the host of the nth.
SHAPES = {
    "one host": (MANY, "0"),
    "a host for each URL": (MANY, "n"),
    "600 hosts": (600, "n"),
    "3,000 small hosts and a large one": (23_000, "least(n, 3000)"),
    "30,000 even hosts": (150_000, "n % 30000"),
    "hosts of all sizes": (MANY, f"{MANY} // (n + 1)"),
}
BUDGETS = [{}, {"max_pages": 50_000}, {"max_pages": 1500, "max_pages_per_host": 1000}]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_step_runs_and_keeps_to_the_budgets(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(database, "MEGABYTES", 50 * SCALE)
    monkeypatch.setattr(selection, "CAPACITY", capacity := 12_500 * SCALE)
    size, host = SHAPES[shape]
    for number, budgets in enumerate(BUDGETS if SCALE > 1 or size < MANY else BUDGETS[::2]):
        run = BareFrontier(tmp_path / str(number), ["http://h0.test/"], **budgets)
        run.frontier.db.execute(f"""
            insert into frontier
            select seed.* replace (h as host, u as url, md5_number(u) as key, n as turn)
            from frontier as seed,
                (select n, 'h' || ({host}) || '.test' as h, 'http://' || h || '/' || n as u from range(1, {size}) t(n))
        """)
        first = run.step(per_host=1000)
        by_host = Counter(request.host for request in first if not request.provisional)
        assert 0 < by_host.total() <= min(capacity, budgets.get("max_pages", capacity))
        assert max(by_host.values()) <= 1000
        assert first[0].url == "http://h0.test/"
        some = first[:200]
        second = run.step(run.store(some, {request.url: Node([request.url + "/more"]) for request in some}))
        assert run.frontier.stored == len(some)
        assert not {request.url for request in first} & {request.url for request in second}
        assert "pending" in run.frontier.states()
        assert memory._limit_of(run.frontier.connection) <= 50 * SCALE * memory.MEGABYTE
        run.frontier.close()


@pytest.mark.parametrize(("demands", "share"), [([], 1), ([3, 4], 4), ([1, 1, 50, 90], 4), ([2] * 30, 1)])
def test_an_even_share_leaves_to_large_hosts_what_small_ones_do_not_need(demands, share):
    assert selection.even_share(demands, 10) == share
