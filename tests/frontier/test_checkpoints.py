"""A run starts from the database's last checkpoint, and from the logs alone if that cannot be trusted."""

import pytest

from linklake.frontier import store
from support.frontiers import BareFrontier
from support.graphs import Node

SEEDS = [f"http://a.test/{n}" for n in range(3000)]


def flip_bytes(run):
    data = bytearray((file := next(run.frontier.lake.work.rglob("*.duckdb"))).read_bytes())
    data[20_000::50_000] = bytes(byte ^ 1 for byte in data[20_000::50_000])
    file.write_bytes(data)


def lose_the_log(run):
    (lake := run.frontier.lake).manifest.update(remove=lake.live_parts("urls"))


@pytest.mark.parametrize(("harm", "rows_read"), [(id, 4), (flip_bytes, 0), (lose_the_log, 0)])
def test_a_killed_run_leaves_a_frontier_that_equals_its_log(tmp_path, monkeypatch, harm, rows_read):
    monkeypatch.setattr(store, "CHECKPOINT_ROWS", 1000)
    run = BareFrontier(tmp_path, SEEDS)
    requests = run.step()[:2]
    run.step(run.store(requests, {request.url: Node([request.url + "/more"]) for request in requests}))
    logged = run.frontier.db.rows("select url, state, depth from frontier order by all")
    run.frontier.db.execute("delete from frontier")  # a change that the kill keeps out of the log
    run.frontier.close()
    harm(run)
    again = BareFrontier(tmp_path, SEEDS)
    assert again.frontier.settled.unkept == rows_read  # a whole log is long enough for a new checkpoint
    again.step()
    assert again.frontier.db.rows("select url, state, depth from frontier order by all") == logged
    again.frontier.close()
