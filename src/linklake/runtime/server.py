"""Finds the user's Prefect server, or starts one that lasts as long as this process.

Prefect's own temporary server is off under a user's profile, survives a kill -9, and prints tracebacks at exit.
"""

import atexit
import logging
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from linklake.credentials import without_password
from linklake.errors import CrawlError
from linklake.workers.pool import start_child

STARTUP_SECONDS = 180  # the first start makes Prefect's database


@contextmanager
def quiet_prefect() -> Iterator[None]:
    """Point Prefect at a server that answers. Its log lines go there, and not to the terminal."""
    from prefect.settings import get_current_settings

    url = get_current_settings().api.url or _embedded_server()
    from prefect import flow  # noqa: F401 - slow, so done while the server starts; it also sets up logging
    from prefect.settings import PREFECT_API_URL, temporary_settings

    loggers = [logging.getLogger(name) for name in ("", "prefect", "prefect.flow_runs", "prefect.task_runs")]
    consoles = {handler for logger in loggers for handler in logger.handlers if handler.name == "console"}
    with temporary_settings({PREFECT_API_URL: url}):
        _await(url)
        for handler in consoles:
            handler.addFilter(_nothing)
        try:
            yield
        finally:
            for handler in consoles:
                handler.removeFilter(_nothing)


def _nothing(record: logging.LogRecord) -> bool:
    return False


@cache
def _embedded_server() -> str:
    server = start_child("linklake.runtime.server_process", stderr=subprocess.DEVNULL)
    atexit.register(_stop, server)
    assert server.stdout
    return f"http://127.0.0.1:{int(server.stdout.readline())}/api"


def _await(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True, httpx_settings={"timeout": STARTUP_SECONDS}) as client:
        if error := client.api_healthcheck():
            raise CrawlError(
                f"The Prefect server at {without_password(url)} does not answer ({error}). "
                "Check PREFECT_API_URL, or run `prefect server start` to see why none starts."
            )


def _stop(server: "subprocess.Popen[bytes]") -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (EventsWorker, APILogWorker):
        worker.drain_all(timeout=5)
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(5)
    server.kill()
