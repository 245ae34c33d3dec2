"""Finds the user's Prefect server, or starts one that lasts as long as this process.

Prefect's own temporary server is off under a user's profile, migrates the user's database, survives a kill -9, and
prints tracebacks at exit.
"""

import atexit
import ipaddress
import logging
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from urllib.parse import urlsplit
from urllib.request import getproxies

from linklake.crawling.progress import log
from linklake.credentials import without_password
from linklake.errors import CrawlError
from linklake.workers.pool import start_child

STARTUP_SECONDS = 180  # for a machine that is very busy


class EmbeddedServer:
    def __init__(self) -> None:
        self.url: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def start(self) -> str:
        """Start it, unless it runs. Returns its address before it answers."""
        with self._starting:
            if not (self.url and self._process and self._process.poll() is None):
                self._process = process = start_child("linklake.runtime.server_process", stderr=subprocess.DEVNULL)
                atexit.register(_stop, process)
                assert process.stdout
                self.url = f"http://127.0.0.1:{int(process.stdout.readline())}/api"
            return self.url


embedded = EmbeddedServer()


@contextmanager
def quiet_prefect() -> Iterator[None]:
    """Point Prefect at a server that answers. Its log lines go there, and not to the terminal."""
    url = _users_server() or embedded.start()
    bypass_proxy(url)
    from httpx import HTTPError
    from prefect import flow  # noqa: F401 - slow, so done while the server starts; it also sets up logging

    loggers = [logging.getLogger(name) for name in ("", "prefect", "prefect.flow_runs", "prefect.task_runs")]
    consoles = {handler for logger in loggers for handler in logger.handlers if handler.name == "console"}
    with prefect_settings("api", url=url):
        _await(url)
        for handler in consoles:
            handler.addFilter(_is_our_warning)
        try:
            yield
        except HTTPError as error:  # it went away before the crawl began
            raise _no_answer(url, error) from error
        finally:
            for handler in consoles:
                handler.removeFilter(_is_our_warning)


def prefect_settings(section: str, **values: object) -> AbstractContextManager[object]:
    """As Prefect's temporary_settings, which takes a third of a second to read all settings anew."""
    from prefect.context import SettingsContext, get_settings_context

    context = get_settings_context()
    changed = {section: getattr(context.settings, section).model_copy(update=values)}
    return SettingsContext(profile=context.profile, settings=context.settings.model_copy(update=changed))


def bypass_proxy(url: str) -> None:
    """Add a server on this machine to NO_PROXY. With its port, so that the crawl's own requests are not affected."""
    address, proxies = urlsplit(url), getproxies()
    host, exempt = address.hostname or "", proxies.pop("no", "")
    if not proxies or exempt == "*" or not _is_this_machine(host):
        return
    entry = f"{host}:{address.port}" if address.port and ":" not in host else host  # httpx takes no port with IPv6
    if entry not in exempt.split(","):
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{entry}".lstrip(",")


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _users_server() -> str | None:
    from prefect.context import SyncClientContext
    from prefect.settings import get_current_settings

    caller = SyncClientContext.get()  # a flow of the user's, which may run on Prefect's temporary server
    return get_current_settings().api.url or (str(caller.client.api_url).rstrip("/") if caller else None)


def _is_our_warning(record: logging.LogRecord) -> bool:
    return record.name == log.name and record.levelno >= logging.WARNING


def _stop(server: "subprocess.Popen[bytes]") -> None:
    with server:
        server.kill()


def _await(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True, httpx_settings={"timeout": STARTUP_SECONDS}) as client:
        if error := client.api_healthcheck():
            raise _no_answer(url, error)


def _no_answer(url: str, error: Exception) -> CrawlError:
    return CrawlError(
        f"The Prefect server at {without_password(url)} does not answer ({error}). "
        "Check PREFECT_API_URL, or run `prefect server start` to see why none starts."
    )
