import itertools
import sys
import threading
from types import SimpleNamespace

from linklake.runtime.submitter import TaskSubmitter
from linklake.workers.pool import in_background


def submit(task, parameters, dependencies):
    return in_background(task)


def interrupt_a_wait(line):
    """Raise as a signal would, at that line of the wait's first round. Returns whether it got so far."""
    submitter, stop, lines = TaskSubmitter(SimpleNamespace(submit=submit)), threading.Event(), itertools.count()
    submitter.checks += [lambda: sys.settrace(None), stop.set]

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    try:
        with submitter.waiting(on_failure=stop.set):
            submitter.submit(stop.wait)
            sys.settrace(trace)
    except KeyboardInterrupt:
        return True
    finally:
        stop.set()
    return False


def test_a_signal_at_any_line_of_a_wait_lets_the_tasks_end(monkeypatch):
    monkeypatch.setattr("linklake.runtime.submitter.TICK", 0.001)
    reached = itertools.takewhile(bool, (in_background(interrupt_a_wait, line).result(20) for line in range(1000)))
    assert 5 < len(list(reached)) < 1000
