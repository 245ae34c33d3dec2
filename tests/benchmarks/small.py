"""What a level, a query and a start cost."""

import os
import statistics
import subprocess
import sys
import time

from stopwatch import crawl
from synthetic import Host, serving

from support.processes import BIN

QUERY = "select status, count(*) from {} group by all"


def measure(folder):
    with serving([Host(200, fanout=1)]) as (seeds, log):
        _, lake = crawl(folder, seeds, "--delay", 0)
    yield f"a level of one page: {(log[-1][1] - log[1][1]) / 199:.3f} s"

    ours = median_seconds(BIN / "linklake", "sql", QUERY.format("pages"), "--lake", lake.path)
    bare_query = QUERY.format(f"'{lake.path}/tables/pages/*.parquet'")
    bare = median_seconds(sys.executable, "-c", f"import duckdb; duckdb.sql({bare_query!r}).show()")
    yield f"linklake sql: {ours:.2f} s, {ours / bare:.2f} times a bare DuckDB query"

    without = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
    for name, environment in {"with": os.environ, "without": without}.items():
        waits = [first_request(folder, environment) for _ in range(3)]
        yield f"first request {name} a running Prefect server: {statistics.median(waits):.1f} s"
    yield f"  importing Prefect alone: {median_seconds(sys.executable, '-c', IMPORT_PREFECT):.1f} s"


IMPORT_PREFECT = "import gc, os; gc.disable(); from prefect import flow; import prefect.flow_engine; os._exit(0)"


def first_request(folder, environment):
    with serving([Host(1)]) as (seeds, log):
        cost, _ = crawl(folder, seeds, "--delay", 0, env=environment)
    return log[0][1] - cost.started


def median_seconds(*command):
    times = []
    for _ in range(7):
        started = time.monotonic()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.monotonic() - started)
    return statistics.median(times)
