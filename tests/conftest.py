import contextlib
import gc
import os
import sys
import tempfile
from urllib.parse import urlsplit

import pytest

from linklake import UsageError
from linklake.fetch.render.chromium import find_chromium
from support import buckets
from support.forking import fork_servers, forked_workers
from support.lakes import Crawled
from support.processes import QUIET, await_prefect, free_port, prefect_server
from support.web import Web

services = contextlib.ExitStack()
# These get the mark `slow`. Longest first, so that their run does not end with one worker busy and the others idle.
SLOW_MODULES = [
    "bad_nights", "bucket_crawls", "prefect", "monitor", "manual", "cluster", "crashes", "reuse", "formats", "recrawl",
    "render", "discover_save_urls", "extract", "report", "notebooks", "server", "scope", "oddities", "exactness",
    "bare_seeds", "compaction", "related_crawls", "changes", "history", "notify", "gaps", "damage", "packaging",
    "outages", "resume", "cancel", "census_report", "ranks", "outputs", "change_details", "link_check", "sites",
    "migrations", "seed_results", "fetch_ahead", "privacy", "extractors", "site_opt_outs", "exports", "products",
    "skips", "url_map", "machines", "stored_passwords", "form", "earlier_crawls", "newly_linked", "markdown_files",
    "render_apps", "notebook_heading", "menus", "cost", "public_names",
]  # fmt: skip


def pytest_configure(config):
    """All tests share one Prefect server and the fork servers. xdist's workers inherit their addresses."""
    gc.set_threshold(100_000)  # as in linklake's own processes
    if not hasattr(config, "workerinput"):
        for name in [
            name for name in os.environ if name.startswith(("PREFECT_", "LINKLAKE_", "AWS_", "PYTHONDONTWRITE"))
        ]:
            del os.environ[name]
        home = services.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        os.environ.update(QUIET | buckets.ENVIRONMENT, PREFECT_HOME=home)
        os.environ["PREFECT_API_URL"] = f"http://127.0.0.1:{free_port()}/api"
        services.enter_context(fork_servers(home))
        if config.getoption("numprocesses"):  # in a single process, the first test that needs it starts it
            start_prefect()


def start_prefect():
    # Recording task runs would cost more than the crawls. flows/test_prefect.py has a server that does.
    services.enter_context(prefect_server("--no-services", port=urlsplit(os.environ["PREFECT_API_URL"]).port))


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(SLOW_MODULES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
    for item in items:
        if item.path.stem in places:
            item.add_marker("slow")


def pytest_unconfigure():
    if handlers := sys.modules.get("prefect.logging.handlers"):  # else it waits at exit for a server that is gone
        handlers.APILogWorker.drain_all(timeout=5)
        sys.modules["prefect.events.worker"].EventsWorker.drain_all(timeout=5)
    services.close()


@pytest.fixture(scope="session")
def prefect(worker_id):
    from prefect.logging.configuration import setup_logging

    setup_logging()  # or the first flow would do so within its test, and take away the handler of `caplog`
    if worker_id == "master":
        start_prefect()
    await_prefect(os.environ["PREFECT_API_URL"])


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_chromium()
    except UsageError:
        pytest.skip("there is no Chromium on the PATH")


@pytest.fixture
def fork_workers():
    """For flows that a test calls itself. `lake.crawl` and `cli` do this anyway."""
    with forked_workers():
        yield


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def lake(tmp_path, prefect):
    return Crawled(tmp_path / "lake")


@pytest.fixture(scope="session")
def s3_server():
    with buckets.s3_server() as port:
        yield port


@pytest.fixture
def store(s3_server):
    """A new bucket, which the AWS_ variables lead to."""
    with buckets.Store(s3_server) as store:
        yield store


@pytest.fixture(scope="module")
def module_web():
    with Web() as web:
        yield web


@pytest.fixture(scope="module")
def module_lake(tmp_path_factory, prefect):
    """For the many small cases that can share one crawl."""
    return Crawled(tmp_path_factory.mktemp("module") / "lake")
