"""Machines as they come: refused limits, few open files, and browsers in other places."""

import os
import resource
import signal
from contextlib import closing

import psutil
import pytest

from linklake import UsageError
from linklake.fetch.render import chromium
from linklake.workers.limits import ParseLimits
from linklake.workers.pool import Pool, WorkerDied
from support.processes import cli
from support.web import page

MAC_BUILD = "chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"


@pytest.mark.parametrize("refusal", [ValueError, PermissionError])
def test_pages_are_parsed_where_the_memory_limit_is_refused(monkeypatch, tmp_path, refusal):
    def setrlimit(*_):
        raise refusal

    monkeypatch.setattr(resource, "setrlimit", setrlimit)
    limits = ParseLimits(tmp_path / "note", {})
    assert limits.parse(100, lambda: "parsed") == "parsed"
    os.close(limits.note)


def test_a_pool_closes_the_pipes_of_dead_stopped_and_closed_workers():
    before = psutil.Process().num_fds()
    with closing(Pool(2, "os")) as pool:
        with pytest.raises(WorkerDied):
            pool.run(signal.raise_signal, signal.SIGKILL)
        first = pool.run(os.getpid)
        pool.stop_workers()
        assert pool.run(os.getpid) != first
    assert psutil.Process().num_fds() <= before


def test_more_hosts_than_open_files_are_all_crawled(web, lake):
    sites = [web.site({"/": page(latency=1)}, name=f"h{number}.test") for number in range(150)]
    cli(
        *["crawl", *(site.url for site in sites), "--lake", lake.path, "--proxy", web.proxy],
        *["--delay", 0, "--retries", 0, "--workers", 1],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
    )
    assert lake.sql("select status, count(*) from pages group by all") == [(200, 150)]


@pytest.mark.parametrize(
    ("installed", "variables"),
    [
        (["Applications/Google Chrome.app/Contents/MacOS/Google Chrome"], {}),
        ([f"Library/Caches/ms-playwright/chromium-{build}/{MAC_BUILD}" for build in (1200, 999)], {}),
        ([".cache/ms-playwright/chromium-1200/chrome-linux64/chrome"], {}),
        (["x/ms-playwright/chromium_headless_shell-1/linux64/chrome-headless-shell"], {"XDG_CACHE_HOME": "x"}),
        (["own/chromium-1200/chrome-linux/chrome"], {"PLAYWRIGHT_BROWSERS_PATH": "own"}),
    ],
)
def test_chrome_is_found_where_macos_and_playwright_put_it(monkeypatch, tmp_path, installed, variables):
    monkeypatch.setattr(chromium, "APPLICATION_FOLDERS", ["~/Applications"])
    for name in ("XDG_CACHE_HOME", "PLAYWRIGHT_BROWSERS_PATH"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in ({"HOME": "", "PATH": ""} | variables).items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    with pytest.raises(UsageError, match="playwright install chromium"):
        chromium.find_chromium()
    for path in map(tmp_path.joinpath, installed):
        path.parent.mkdir(parents=True)
        path.touch(0o755)
    assert chromium.find_chromium() == str(tmp_path / installed[0])
