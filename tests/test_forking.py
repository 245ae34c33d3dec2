"""The tests' own forks. If they fell back to a fresh Python, nothing else would fail: it would only be slow."""

import json
import os
import signal
import subprocess

import pytest

from support.forking import Forked

REPORT = """
import json, os, sys
print(json.dumps([os.getpid(), os.getcwd(), sys.argv[1:], sys.stdin.read(), "pyarrow" in sys.modules]))
sys.exit(3)
"""


@pytest.mark.parametrize("kind", ["commands", "workers"])
@pytest.mark.parametrize(("variable", "preloaded"), [("LINKLAKE_LAKE", True), ("PYTHONPATH", False)])
def test_a_fork_is_a_process_of_its_own(tmp_path, kind, variable, preloaded):
    (tmp_path / "report.py").write_text(REPORT)
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with Forked(kind, ["report.py", "a b"], env=os.environ | {variable: "x"}, **options) as process:
        report = json.loads(process.communicate("typed")[0])
    assert report == [process.pid, str(tmp_path), ["a b"], "typed", preloaded]
    assert process.returncode == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGPROF])
def test_a_signal_is_the_exit_status(tmp_path, number):
    (tmp_path / "wait.py").write_text("input()")
    with Forked("workers", ["wait.py"], stdin=subprocess.PIPE, cwd=tmp_path) as process:
        process.send_signal(number)
        assert process.wait() == -number
