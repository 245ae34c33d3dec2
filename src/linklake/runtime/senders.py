"""Makes Prefect's background senders of logs and events bear a server that is away.

They would drop log lines, print errors, and hold up the exit for 8 s an event. No setting changes that.
"""

import asyncio
import concurrent.futures
import logging
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx
from prefect.events.clients import RETRYABLE_EXCEPTIONS
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

RETRY_SECONDS = 2.0
EXIT_SECONDS, EXIT_SECONDS_IF_AWAY = 10.0, 0.5  # for each sender
LOGGERS = ("prefect._internal.concurrency", "prefect.events.clients", "EventsWorker", "APILogWorker")

server_is_away = threading.Event()
on_lost_connection: list[Callable[[], None]] = []  # called in place of a sender's own error
_exiting = threading.Event()


def is_outage(error: BaseException) -> bool:
    """Whether the same request may work later."""
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code in (408, 429)
    return isinstance(error, httpx.TransportError | OSError)


@cache
def adapt_senders() -> None:
    for name in LOGGERS:
        logging.getLogger(name).addFilter(_filter_record)
    APILogWorker._handle_batch = _send_logs  # type: ignore[assignment]
    for sender in (APILogWorker, EventsWorker):
        _limit_wait_at_exit(sender)


def _filter_record(record: logging.LogRecord) -> bool:
    """A sender may be the first to notice an outage."""
    if record.levelno >= logging.WARNING and on_lost_connection and _is_lost_connection(sys.exception()):
        for warn in on_lost_connection:
            warn()
        return False
    return not (server_is_away.is_set() or _exiting.is_set())


def _is_lost_connection(error: BaseException | None) -> bool:
    if error is None:
        return False
    return isinstance(error, (EOFError, *RETRYABLE_EXCEPTIONS)) or _is_lost_connection(error.__cause__)


async def _send_logs(sender: Any, items: list[bytes]) -> None:
    batch = {"content": b"[" + b",".join(items) + b"]", "headers": {"Content-Type": "application/json"}}
    while True:
        try:
            await sender._client.request("POST", "/logs/", **batch)
            return
        except httpx.HTTPError as error:
            if not is_outage(error):
                raise
        await asyncio.sleep(RETRY_SECONDS)


def _limit_wait_at_exit(sender_class: Any) -> None:
    drain = sender_class.drain

    def limited_drain(sender: Any, at_exit: bool = False) -> object:
        if not at_exit:
            return drain(sender)
        _exiting.set()
        seconds = EXIT_SECONDS_IF_AWAY if server_is_away.is_set() else EXIT_SECONDS
        if concurrent.futures.wait([sender._drain(at_exit=True)], seconds).not_done:
            server_is_away.set()
        return None

    sender_class.drain = limited_drain
