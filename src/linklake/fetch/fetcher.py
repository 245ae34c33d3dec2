"""A fetcher: a process that makes each call that it is sent, at once. It knows nothing of pauses or the crawl."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from linklake.errors import CrawlError
from linklake.fetch.calls import Browse, Lookup, NeedsScripts
from linklake.fetch.http.client import Client, HttpRequest
from linklake.parse.scripts import needs_scripts
from linklake.urls.normalize import host_of


def serve(messages: Iterator[Any], send: Callable[[object], None]) -> None:
    """The first message has the settings, and is answered by None. The others are calls, each with its number."""
    settings, access = next(messages)
    try:
        client = Client(settings, access)
        makers: dict[type, Callable[[Any], object]] = {
            HttpRequest: client.get,
            Lookup: lambda lookup: client.names.lowest_address(host_of(lookup.url)),
        }
        if settings.renders:
            from linklake.fetch.render.browser import Browser  # Playwright is an extra

            makers[Browse] = Browser(settings.user_agent).browse
            makers[NeedsScripts] = lambda page: needs_scripts(page.text)
    except CrawlError as error:
        send(error)
        return

    def answer(number: int, call: object) -> None:
        try:
            send((number, makers[type(call)](call)))
        except Exception as error:  # noqa: BLE001 - a failure of ours, which the flow raises
            with suppress(Exception):
                send(error)
            os._exit(1)  # so that the flow hears of it, even if the error cannot be pickled

    send(None)
    threads = ThreadPoolExecutor(client.max_in_flight)
    for number, call in messages:
        threads.submit(answer, number, call)
