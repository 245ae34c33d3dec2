"""Ten times the pages, and ten times the hosts."""

from stopwatch import crawl, few_open_files
from synthetic import Host, serving

PAIRS = {
    "pages": ([Host(950, 10)] * 20, [Host(9_500, 10)] * 20),
    "hosts": ([Host(6)] * 1_000, [Host(6)] * 10_000),
}


def measure(folder):
    for name, webs in PAIRS.items():
        costs = []
        for hosts in webs:
            with serving(hosts) as (seeds, _):
                cost, lake = crawl(folder, seeds, "--delay", 0, preexec_fn=few_open_files)
            pages = lake.column("select count(*) from pages where status = 200")[0]
            assert pages == sum(host.pages for host in hosts)
            yield f"{len(hosts):,} hosts, {pages:,} pages: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB"
            costs.append(cost)
        small, large = costs
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        yield f"  ten times the {name}: {time:.1f} times the time, {memory:.2f} times the memory"
