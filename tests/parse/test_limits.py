from support.processes import cli

GREEDY = """
import pathlib, sys
from linklake.parse.tree import Tree
from linklake.workers import limits

limits.MEMORY, limits.SECONDS = 400_000_000, 200
html = "".join(f"<p><b id={n}>x</p>" for n in range(9_000))  # each paragraph gets a copy of every <b> before it
limits.ParseLimits(pathlib.Path(sys.argv[1]), {}).parse(len(html), lambda: Tree(html))
"""


def test_a_page_that_exhausts_the_memory_before_the_time_is_too_complex(tmp_path):
    error = cli("-c", GREEDY, tmp_path / "note", program="python", status=1).stderr
    assert error.strip().endswith("Unreadable: too complex: not parsed within the limit on memory")
