import time
from collections import defaultdict

from linklake.crawling.progress import Progress, Remainder, time_left
from linklake.fetch.politeness.hosts import HostState
from linklake.fetch.politeness.pauses import Politeness
from linklake.settings import Settings
from support.frontiers import BareFrontier


def running(done, remainder, **options):
    progress = Progress(**options)
    progress.report()
    progress.done = done
    progress.report()
    progress.expect(done, remainder)
    return progress


def test_the_time_left_is_that_of_the_slowest_host_within_the_budgets(tmp_path):
    seeds = [f"http://{host}.test/{n}" for host, size in {"large": 500, "slow": 10}.items() for n in range(size)]
    politeness = Politeness(Settings(), defaultdict(HostState, {"slow.test": HostState(latency=4)}), bool, 0, 0)
    for budget, expected in {None: (510, "large.test", 500), 20: (30, "slow.test", 50)}.items():
        run = BareFrontier(tmp_path / str(budget), seeds, max_pages_per_host=budget)
        run.step()
        assert time_left(run.selector.within_budget, run.selector.remaining, politeness) == expected


def test_what_is_shown():
    remainder = Remainder(20_000, "a.test", 21_600)
    assert str(running(300, remainder)).endswith("6:00:00 left for a.test")
    assert str(running(300, remainder, max_pages=300)).endswith("0:00:00 left")
    (progress := running(300, remainder)).deadline = time.monotonic() + 3600
    assert str(progress).endswith("left until --max-time")
    progress.begin("rank")
    assert str(progress).startswith("rank: 300 pages, working for")
