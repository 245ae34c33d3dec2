"""A disk that is full for a moment. Each kind of write of a small crawl fails in turn.

FAILED_WRITES=N in the environment makes it a sweep: every call on every file fails at up to N points of the crawl.
"""

import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.full_disk import Failure, disk, preloading
from support.lakes import Crawled
from support.processes import start
from support.web import page, redirect

POINTS = int(os.environ.get("FAILED_WRITES", "0"))
HANG_SECONDS = 120


def one_of_each_kind(counts):
    """By process, call and folder. To open, sync or delete a file fails much as its write or rename does."""
    kinds = {}
    for write in sorted(counts, key=counts.get):  # the commonest of a kind stays
        folder = write.path.partition("/")[0]
        if write.call in ("write", "rename", "mkdir"):
            is_told_apart = folder == ".work" and write.call != "mkdir"
            kinds[write.process, write.call, write.path if is_told_apart else folder] = write
    for write in kinds.values():
        middle = counts[write] // 2
        yield Failure(write, middle, 0.5)
        if write[:2] == ("main", "rename") and middle > 1:  # several steps may take turns at one file
            yield Failure(write, middle + 1, 0)


def sweep(counts):
    for write, count in counts.items():
        for after in sorted({count * (2 * point + 1) // (2 * POINTS) for point in range(POINTS)}):
            yield from (Failure(write, after, seconds) for seconds in (0, 0.5))


def crawl(sites, lake, fails=lambda write: False):
    """Returns the exit status and the log."""
    command = ["crawl", *(site.url for site in sites), "--lake", lake, "--max-depth", "none", "--delay", 0]
    command += ["--workers", 2, "--extractor", f"{lake.parent / 'extractor.py'}:size"]
    with disk(lake, fails) as environment, start(*command, env=environment | {"FORK_WORKERS": "1"}) as process:
        try:
            log = process.communicate(timeout=HANG_SECONDS)[1]
        except subprocess.TimeoutExpired:
            process.kill()
            return "none: it hangs", process.communicate()[1]
    return process.returncode, log


def rows_in(path):
    with (lake := Crawled(path)).unchanging():
        return [*lake.snapshot(), lake.sql("select url, data, error from records order by url")]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it needs Linux and a C compiler")
def test_a_failed_write_neither_hangs_a_crawl_nor_changes_its_pages(web, tmp_path, prefect):
    chain = web.site().tree(9, fanout=1)  # enough parts to be compacted
    chain.robots("User-agent: *\nDisallow: /private")
    sites = [chain, web.site({"/": redirect("/in", Set_Cookie="a=b"), "/in": page("/gone", chain / "private")})]
    sites[1]["/robots.txt"] = redirect(chain / "robots.txt")
    (tmp_path / "extractor.py").write_text("def size(page):\n    return {'size': len(page.body)}")

    def fault_after(failure):
        lake = tmp_path / str(id(failure))
        status, log = crawl(sites, lake, failure)
        if status:
            if status != 1 or "No space left" not in log.splitlines()[-1] or "Traceback" in log:
                return f"{failure}: status {status}\n{log}"
            if (next_run := crawl(sites, lake))[0]:
                return f"{failure}: the next run has status {next_run[0]}\n{next_run[1]}"
        if rows_in(lake) != undisturbed:
            return f"{failure}: other rows after status {status}\n{log}"
        shutil.rmtree(lake)
        return None

    with preloading(), ThreadPoolExecutor(2) as threads:
        writes = []
        assert crawl(sites, tmp_path / "undisturbed", writes.append)[0] == 0
        undisturbed = rows_in(tmp_path / "undisturbed")
        failures = list((sweep if POINTS else one_of_each_kind)(Counter(writes)))
        faults = list(filter(None, threads.map(fault_after, failures)))
    assert not faults, "\n\n".join(faults)
    # The number of some writes depends on timing, so a few may not have come.
    happened = [failure.write for failure in failures if failure.has_happened]
    assert len(happened) > 0.8 * len(failures)
    assert {write.process for write in happened} == {"main", "worker"}
