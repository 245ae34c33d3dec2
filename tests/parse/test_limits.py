import multiprocessing
import os
import signal

import pytest

from linklake.workers.limits import run_limited
from linklake.workers.pool import WorkerDied
from support.processes import cli

GREEDY = """
import pathlib, sys
from linklake.parse.tree import Tree
from linklake.workers import limits

limits.MEMORY, limits.SECONDS = 200_000_000, 200
html = "<p>" * 10_000_000
limits.ParseLimits(pathlib.Path(sys.argv[1]), {}).parse(0, lambda: Tree(html))
"""


def test_a_page_that_exhausts_the_memory_before_the_time_is_too_complex(tmp_path):
    error = cli("-c", GREEDY, tmp_path / "note", program="python", status=1).stderr
    assert error.strip().endswith("Unreadable: too complex: not parsed within the limit on memory")


def die_between_pages(limits):
    limits.parse(1, int)
    os.kill(os.getpid(), signal.SIGPROF)


def die_before_any_page(limits):
    os.kill(os.getpid(), signal.SIGPROF)


@pytest.mark.parametrize("job", [die_between_pages, die_before_any_page])
def test_a_death_outside_a_page_is_blamed_on_none(tmp_path, job):
    (note := tmp_path / "note").write_text("1")  # as an earlier run may have left it
    runs = []

    class Parsers:
        def run(self, call):
            runs.append(process := multiprocessing.get_context("fork").Process(target=call))
            process.start()
            process.join()
            raise WorkerDied(process.exitcode)

    with pytest.raises(WorkerDied):
        run_limited(Parsers(), job, note)
    assert len(runs) == 1
