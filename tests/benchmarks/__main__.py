"""All benchmarks, or those named: `uv run --group peers python tests/benchmarks [NAME...]`."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from support.processes import QUIET, await_prefect, prefect_server

NAMES = (
    "throughput",
    "real_pages",
    "exports",
    "ceiling",
    "uneven",
    "growth",
    "life",
    "frontier",
    "small",
    "views",
    "year",
    "audit",
    "check",
    "ranks",
    "content",
    "technologies",
    "census",
    "idle",
    "dask_cost",
    "bucket",
    "week",
    "soak",
)


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {' '.join(NAMES)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(QUIET, PREFECT_HOME=home)
        with prefect_server() as url:
            os.environ["PREFECT_API_URL"] = url
            await_prefect(url)
            for name in names:
                print(f"\n## {name}", flush=True)
                with tempfile.TemporaryDirectory() as folder:
                    for line in import_module(name).measure(Path(folder)):
                        print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or NAMES)
