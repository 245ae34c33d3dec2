"""Measures a whole process, with all its children."""

import contextlib
import itertools
import resource
import subprocess
import tempfile
import time
from typing import NamedTuple

import psutil

from support.lakes import Crawled
from support.processes import BIN

numbers = itertools.count()


class Cost(NamedTuple):
    started: float
    seconds: float
    megabytes: float  # the peak of the summed PSS, in which a shared page counts once
    output: str


def few_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def timed(*command, allowed=(0,), watch_memory=True, kill_when=lambda: False, **options):
    """Reading PSS takes processor time from the command, so a race is run without."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.monotonic(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        while True:
            with contextlib.suppress(psutil.NoSuchProcess):
                watched = [process, *process.children(recursive=True)] if watch_memory else []
                peak = max(peak, sum(each.memory_full_info().pss for each in watched))
                if kill_when():
                    for each in watched:
                        each.kill()
            with contextlib.suppress(psutil.TimeoutExpired):
                status = process.wait(0.25)
                break
        seconds = time.monotonic() - started
        log.seek(0)
        output = log.read()
    if status not in allowed:
        raise subprocess.SubprocessError(output)
    return Cost(started, seconds, peak / 1e6, output)


def crawl(folder, seeds, *flags, **options):
    """Crawl into a new lake. Returns the cost and the lake."""
    lake = Crawled(folder / f"lake-{next(numbers)}")
    (listing := lake.path.with_suffix(".txt")).write_text("\n".join(seeds))
    command = [BIN / "linklake", "crawl", listing, "--lake", lake.path, "--max-depth", "none", *flags]
    return timed(*command, **options), lake


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
