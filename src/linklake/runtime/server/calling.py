"""Calls a flow for the command line or the Python API, on the user's Prefect server or else on the embedded one."""

import ipaddress
import logging
import os
import signal
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from linklake.crawling.progress import log
from linklake.credentials import without_password
from linklake.errors import CrawlError
from linklake.runtime.server.embedded import STARTUP_SECONDS, embedded

# What the flow's own code returned or raised. The caller gets it even if Prefect cannot record the run's end.
outcome: ContextVar[Future[Any] | None] = ContextVar("outcome", default=None)


def call_flow(name: str, **parameters: object) -> Any:
    url = users_server() or embedded.start()
    bypass_proxy(url)
    flow = getattr(import_module(f"linklake.flows.{name}"), name)  # slow, so done while the server starts
    from httpx import HTTPError
    from prefect.exceptions import Abort, Pause, TerminationSignal
    from prefect.settings import PREFECT_API_URL, temporary_settings

    ended: Future[Any] = Future()
    try:
        with temporary_settings({PREFECT_API_URL: url}), _called_by_us(ended):
            _await(url)
            return_value = flow(**parameters)
    except HTTPError as error:
        if not ended.done():  # the server went away before the crawl began
            raise _no_answer(url, error) from error
        warn_of_outage(url)
    except (Exception, Abort, Pause):
        if not ended.done():
            raise
    if not ended.done():  # a parent flow's retry has reused the finished run
        return return_value
    if isinstance(ended.exception(), TerminationSignal):
        signal.raise_signal(signal.SIGTERM)  # as Prefect does once it has recorded the crash
    return ended.result()


def users_server() -> str | None:
    from prefect.context import FlowRunContext, TaskRunContext
    from prefect.settings import get_current_settings

    caller = FlowRunContext.get() or TaskRunContext.get()  # it may run on Prefect's temporary server
    return get_current_settings().api.url or (str(caller.client.api_url).rstrip("/") if caller else None)


def warn_of_outage(url: str) -> None:
    log.warning(
        "Warning: the Prefect server at %s does not answer. The crawl does not need it, "
        "but Prefect's record of this run may be incomplete.",
        without_password(url),
    )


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


@contextmanager
def _called_by_us(ended: Future[Any]) -> Iterator[None]:
    """The run's log lines go to the server, and not to the terminal. Those of flows on other threads still do."""
    from prefect.exceptions import Abort

    def is_shown(record: logging.LogRecord) -> bool:
        return outcome.get() is None or (record.name == log.name and record.levelno >= logging.WARNING)

    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    handlers = {handler for logger in loggers for handler in getattr(logger, "handlers", ())}
    consoles = [handler for handler in handlers if handler.name in ("console", "debug")]  # Prefect's names
    token = outcome.set(ended)
    for handler in consoles:
        handler.addFilter(is_shown)
    try:
        yield
    except Abort:  # the server is away, and the senders that this run has started are still reporting that
        consoles.clear()
        raise
    finally:
        outcome.reset(token)
        for handler in consoles:
            handler.removeFilter(is_shown)


def _await(url: str) -> None:
    from prefect import get_client

    if url == embedded.url:
        embedded.wait()
    with get_client(sync_client=True, httpx_settings={"timeout": STARTUP_SECONDS}) as client:
        if error := client.api_healthcheck():
            raise _no_answer(url, error)


def _no_answer(url: str, error: BaseException) -> CrawlError:
    return CrawlError(
        f"The Prefect server at {without_password(url)} does not answer ({error}). "
        "Check PREFECT_API_URL, or run `prefect server start` to see why none starts."
    )
