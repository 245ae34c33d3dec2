"""A crawl that goes on with ten million URLs pending: the share of its time that the frontier takes."""

import json
import sys
import time
from collections import Counter

import duckdb

from linklake.lake.layout import Lake
from linklake.lake.lock import writing

HOSTS, EACH, SECONDS = 200, 50_000, 60


def measure(folder):
    from stopwatch import crawl, timed
    from synthetic import Host, serving

    with serving([Host(20 * EACH, 10)] * HOSTS) as (seeds, _):
        _, lake = crawl(folder, seeds, "--max-time", 0, "--delay", 0)
        queue_millions(lake.path, seeds)
        cost = timed(sys.executable, __file__, lake.path, SECONDS, *seeds)
        again = timed(sys.executable, __file__, lake.path, 1, *seeds)
    spent = json.loads(cost.output.splitlines()[-1])
    pages, opening = spent.pop("pages"), spent.pop("opening")
    shares = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in spent.items())
    yield f"{pages:,} pages in {cost.seconds:.0f} s, {cost.megabytes:.0f} MB; {opening:.0f} s to build the frontier"
    yield f"  {shares}: {sum(spent.values()) / (cost.seconds - opening):.1%} of the rest"
    resumed = json.loads(again.output.splitlines()[-1])
    yield f"after that pause: {resumed['opening']:.1f} s to open the frontier, {resumed['planning']:.1f} s of planning"


def queue_millions(lake, seeds):
    """Add parts to the frontier's log, as if the seeds had linked to all these pages."""
    parts = sorted((lake / "live/urls").iterdir())
    for revision, first in enumerate(range(11, EACH + 11, 5_000), 100):
        duckdb.execute(f"""
            copy (
                select seed.* replace (
                    seed.url || n as url, 1 as depth, seed.url as parent_url, 'a' as via, 'pending' as state,
                    (seed.turn << 24) + n as turn, {revision} as revision
                )
                from '{parts[0]}' as seed, range({first}, {first + 5_000}) as numbers(n)
            ) to '{lake}/000001_{revision:08}.parquet'
        """)
    with writing(Lake(lake)) as writer:
        writer.manifest.update(add=[path.rename(parts[0].with_name(path.name)) for path in lake.glob("*.parquet")])


def crawl_with_clocks(lake, seconds, *seeds):
    import linklake
    from linklake.crawling import active
    from linklake.frontier.dedupe import Deduper
    from linklake.frontier.planning import Planner
    from linklake.frontier.selection import Selector

    spent = Counter()

    def clock(owner, name, account):
        function = getattr(owner, name)

        def clocked(*arguments, **options):
            started = time.monotonic()
            try:
                return function(*arguments, **options)
            finally:
                spent[account] += time.monotonic() - started

        setattr(owner, name, clocked)

    clock(active, "Frontier", "opening")
    clock(Planner, "open_next_level", "planning")
    clock(Planner, "plan", "planning")
    clock(Selector, "select", "selecting")
    clock(Deduper, "record", "deduping")
    clock(Deduper, "settle", "deduping")
    clock(Deduper, "look_ahead", "deduping")
    summary = linklake.crawl(seeds, lake=lake, delay=0, max_depth=None, max_time=seconds)
    print(json.dumps({"pages": summary.pages, **spent}))


if __name__ == "__main__":
    crawl_with_clocks(*sys.argv[1:])
