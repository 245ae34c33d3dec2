"""A lake's whole life at a million pages, in three shapes: each step's time and memory, against a tenth of the size.

LIFE_PAGES sets another size, and LIFE_SHAPES chooses among the shapes.
"""

import os
import shutil
import sys

from stopwatch import timed
from synthetic import Host, serving

from support.lakes import Crawled

PAGES = int(os.environ.get("LIFE_PAGES", "1000000"))
SHAPES = {
    "wide": Host(10_000, fanout=22, folders=True),
    "deep": Host(10_000, fanout=2, folders=True),
    "many-hosts": Host(100, fanout=10),
}
# DuckDB's memory limits are counted in units of this many bytes.
COMMAND = "import linklake.lake.memory as m, linklake.cli.main as c; m.MEGABYTE = {}; c.main()"


def steps(folder):
    crawl = ["crawl", folder / "seeds.txt", "--max-depth", "none", "--delay", 0]
    exports = {"csv": "pages", "parquet": "links", "xlsx": "domains", "graphml": None, "warc": None, "duckdb": None}
    return {
        "crawl": crawl,
        "recrawl": crawl,
        "diff": ["diff"],
        "audit": ["audit"],
        "report": ["report", "--out", folder / "report.html"],
        **{
            f"export {form}": ["export", "--format", form, "--out", folder / f"out.{form}"]
            + (["--table", table] if table else [])
            for form, table in exports.items()
        },
        "prune": ["prune", "--keep", 1],
    }


def live(folder, hosts, megabyte=1_000_000):
    """Yields each step's name and cost. A crawl's includes publishing, and the ranks and comparison that follow."""
    folder.mkdir()
    lake, pages = Crawled(folder / "lake"), sum(host.pages for host in hosts)
    with serving(hosts) as (seeds, _):
        (folder / "seeds.txt").write_text("\n".join(seeds))
        for name, arguments in steps(folder).items():
            cost = timed(sys.executable, "-c", COMMAND.format(megabyte), *arguments, "--lake", lake.path)
            assert name != "diff" or "Changes: nothing." in cost.output, cost.output
            assert "finding them failed" not in cost.output, cost.output
            yield name, cost
    assert lake.sql("select count(*), min(crawl_id) from all_pages where status = 200") == [(pages, 2)]
    shutil.rmtree(folder)


def measure(folder):
    for shape in os.environ.get("LIFE_SHAPES", " ".join(SHAPES)).split():
        hosts = [SHAPES[shape]] * (PAGES // SHAPES[shape].pages)
        tenth = dict(live(folder / f"{shape}-tenth", hosts[::10]))
        yield f"{shape}: {len(hosts):,} hosts, {PAGES:,} pages"
        for name, cost in live(folder / shape, hosts):
            time, memory = cost.seconds / tenth[name].seconds, cost.megabytes / tenth[name].megabytes
            against = f"{time:.1f} times the time and {memory:.1f} times the memory of a tenth"
            yield f"  {name}: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB; {against}"
