"""A crawl that goes on with ten million URLs pending: the share of its time that the frontier takes."""

import json
import os
import sys
import time
from collections import Counter

import duckdb

from linklake.lake.layout import Lake
from linklake.lake.lock import writing

HOSTS, EACH, SECONDS = 200, 50_000, 180


def measure(folder):
    from stopwatch import crawl, timed
    from synthetic import Host, serving

    def resume(seconds, ending):
        cost = timed(sys.executable, __file__, lake.path, seconds, ending, *seeds)
        return cost, json.loads(cost.output.splitlines()[-1])

    with serving([Host(20 * EACH, 10)] * HOSTS) as (seeds, _):
        _, lake = crawl(folder, seeds, "--max-time", 0, "--delay", 0)
        queue_millions(lake.path, seeds)
        cost, first = resume(SECONDS, "kill")
        after_kill, after_pause = resume(1, "pause")[1], resume(1, "pause")[1]
    share = first["deduping"] / first["crawling"]
    yield f"{first['pages']:,} pages in {first['crawling']:.0f} s, {cost.megabytes:.0f} MB; dedupe takes {share:.1%}"
    yield f"  opening the frontier: {first['opening']:.1f} s from its logs alone"
    yield f"  {after_kill['opening']:.1f} s after a kill, and {after_pause['opening']:.1f} s after a pause"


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


def crawl_with_clocks(lake, seconds, ending, *seeds):
    import linklake
    from linklake.crawling import active
    from linklake.crawling.loop import deduping
    from linklake.flows import crawl

    spent = Counter()

    def clock(owner, name, account):
        function = getattr(owner, name)

        def clocked(*arguments, **options):
            started = time.monotonic()
            result = function(*arguments, **options)
            spent[account] += time.monotonic() - started
            return result

        setattr(owner, name, clocked)

    def end_at_once(crawl):
        print(json.dumps({"pages": crawl.progress.done, **spent}), flush=True)
        os._exit(0)

    clock(active, "Frontier", "opening")
    clock(deduping.Deduping, "step", "deduping")
    clock(crawl, "crawl_level", "crawling")
    if ending == "kill":
        crawl.publish = end_at_once
    linklake.crawl(seeds, lake=lake, delay=0, max_depth=None, max_time=seconds)
    print(json.dumps(spent))


if __name__ == "__main__":
    crawl_with_clocks(*sys.argv[1:])
