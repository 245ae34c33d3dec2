"""Runs pages in a headless Chromium. The browser never touches the network: linklake makes its requests."""

import asyncio
import html
import queue
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error, Page, Route, async_playwright

from linklake.errors import CrawlError
from linklake.fetch.chromium import launch_options
from linklake.fetch.http import Reply

LOADED = ("script", "xhr", "fetch")
CLOSING_SECONDS = 5


@dataclass
class PageRequest:
    """A request that a page wants made. The answer None refuses it."""

    url: str
    headers: dict[str, str]
    is_script: bool
    answer: "Future[Reply | None]" = field(default_factory=Future)


class Tab:
    """One page. `rendered` gives its HTML once it has settled, or None if the browser failed on it."""

    rendered: "Future[str | None]"

    def __init__(self, url: str, text: str, cookies: list[str]) -> None:
        self.url, self.text, self.cookies = url, text, cookies
        self.requests: queue.SimpleQueue[PageRequest] = queue.SimpleQueue()
        self._served = False

    async def run(self, page: Page) -> str:
        self._page, self._leaving = page, asyncio.get_running_loop().create_future()
        await page.context.route("**/*", self._handle)
        settling = asyncio.ensure_future(page.goto(self.url, wait_until="networkidle", timeout=0))
        try:
            await asyncio.wait([settling, self._leaving], return_when=asyncio.FIRST_COMPLETED)
            if not self._leaving.done():
                settling.result()
                return await page.content()
        finally:
            settling.cancel()
        # A script's redirect becomes a link.
        refresh = f'<meta http-equiv="refresh" content="0;url={html.escape(self._leaving.result())}">'
        with suppress(Error):
            return await page.content() + refresh
        return self.text + refresh

    async def _handle(self, route: Route) -> None:
        with suppress(Error):  # the tab may be closed by now
            request = route.request
            if request.is_navigation_request() and request.frame == self._page.main_frame:
                await self._navigate(route)
            elif request.resource_type == "stylesheet":  # some scripts wait for theirs
                await route.fulfill(body="", content_type="text/css")
            elif request.resource_type in LOADED and request.method == "GET":
                self.requests.put(
                    page_request := PageRequest(
                        request.url, await request.all_headers(), request.resource_type == "script"
                    )
                )
                reply = await asyncio.wrap_future(page_request.answer)
                await (_fulfill(route, reply) if reply else route.abort())
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        if self._served:
            await route.fulfill(status=204)  # which leaves the page as it is
            if not self._leaving.done():
                self._leaving.set_result(route.request.url)
            return
        self._served = True
        headers = {"content-type": "text/html; charset=utf-8"}
        await _fulfill(route, Reply(status=200, headers=headers, cookies=self.cookies, body=self.text.encode()))


async def _fulfill(route: Route, reply: Reply) -> None:
    headers = {name: value for name, value in reply.headers.items() if name.startswith(("content-type", "access-"))}
    cookies = {"set-cookie": "\n".join(reply.cookies)} if reply.cookies else {}
    await route.fulfill(status=reply.status, headers=headers | cookies, body=reply.body or b"")


class Browser:
    """Lives on a thread of its own. Chromium is started when it is first needed, and again after a crash."""

    def __init__(self) -> None:
        self._loop, self._starting = asyncio.new_event_loop(), asyncio.Lock()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._playwright = asyncio.run_coroutine_threadsafe(async_playwright().start(), self._loop).result()
        self._chromium: Chromium | None = None
        asyncio.run_coroutine_threadsafe(self._connected(), self._loop).result()

    def open(self, tab: Tab, user_agent: str) -> None:
        """Cancelling `tab.rendered` closes the tab."""
        tab.rendered = asyncio.run_coroutine_threadsafe(self._render(tab, user_agent), self._loop)

    async def _render(self, tab: Tab, user_agent: str) -> str | None:
        chromium = await self._connected()
        with suppress(Error):
            context = await chromium.new_context(user_agent=user_agent, service_workers="block", accept_downloads=False)
            try:
                return await tab.run(await context.new_page())
            finally:
                with suppress(TimeoutError, Error):
                    await asyncio.wait_for(context.close(), CLOSING_SECONDS)
        return None

    async def _connected(self) -> Chromium:
        async with self._starting:
            if not (self._chromium and self._chromium.is_connected()):
                try:
                    self._chromium = await self._playwright.chromium.launch(**launch_options())
                except Error as error:
                    raise CrawlError(f"Chromium does not start: {error.message[:500]}") from None
            return self._chromium
