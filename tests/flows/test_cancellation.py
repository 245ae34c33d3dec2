"""Cancelling a thread that is not the main one, in a process of its own because a fault would outlast the test."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys, threading, time
from linklake.runtime.cancelling import Cancellation, RunCancelled
from linklake.workers.pool import in_background

def while_working(cancellation):
    in_background(cancellation.request)
    for _ in range(3000):
        time.sleep(0.01)

def while_ending(cancellation):
    held = threading.Event()
    def request():
        with cancellation._lock:
            held.set()
            time.sleep(0.2)
            cancellation.request()
    in_background(request)
    held.wait()

def run(block):
    cancellation = Cancellation()
    try:
        with cancellation.scope():
            block(cancellation)
    except RunCancelled:
        return cancellation._ended.is_set()

def trace_a_call():
    sys.settrace(lambda *_: None)
    return (lambda: True)()

print(in_background(run, globals()[sys.argv[1]]).result(40), in_background(trace_a_call).result(10))
"""


@pytest.mark.parametrize("moment", ["while_working", "while_ending"])
def test_a_cancel_ends_in_full_and_a_debugger_still_works_after_it(moment):
    done = subprocess.run([sys.executable, "-c", PROGRAM, moment], capture_output=True, text=True, check=False)
    assert done.stdout == "True True\n", done.stderr
