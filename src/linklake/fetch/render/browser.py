"""Runs pages in a headless Chromium. The browser never touches the network: linklake makes its requests."""

import asyncio
import html
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from queue import Empty
from typing import Any

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error, Page, async_playwright

from linklake.errors import CrawlError
from linklake.fetch.calls import Browse, Markup, PageRequest, Rendered
from linklake.fetch.http.client import Reply
from linklake.fetch.render.chromium import launch_options
from linklake.fetch.render.responses import STAND_INS, allowing, as_response
from linklake.fetch.render.script_errors import ScriptErrors
from linklake.fetch.render.shadow_dom import NOTE_ROOTS, html_of
from linklake.parse.scripts import is_still_empty
from linklake.urls.normalize import resolve
from linklake.workers.queues import TimedQueue

LOADED = ("Script", "XHR", "Fetch")
CLOSING_SECONDS = 5
READING_SECONDS = 2  # for a page whose time is up, and whose script may never return
# A shared worker's requests belong to no page, so nobody would answer them, and its page would never settle.
IDLE_SHARED_WORKER = "window.SharedWorker = class extends EventTarget { port = new MessageChannel().port1 }"
# Playwright's block answers with undefined, on which the usual snippet throws.
NO_SERVICE_WORKER = "if (navigator.serviceWorker) navigator.serviceWorker.register = () => new Promise(() => {})"
IS_PARSED = 'location.href !== "about:blank" && document.readyState !== "loading"'
LATE_SECONDS, LATE_STEP = 3, 0.5  # for an empty page, which a timer may yet fill


class Tab:
    """One page. `rendered` gives its HTML once it has settled, or None if the browser failed on it.

    Requests are caught by the DevTools protocol, so that Chromium itself checks who may read an answer, at each hop of
    a redirect. Playwright's routes add CORS headers that let every origin read, and do not catch a redirect's target.
    """

    rendered: "Future[str | None]"
    page: Page | None = None
    answer: "Future[Reply | None]"  # to the request that was last taken from `requests`

    def __init__(self, url: str, text: str, cookies: list[str]) -> None:
        self.url, self.text, self.cookies = url, text, cookies
        # None comes once it is rendered.
        self.requests: TimedQueue[tuple[PageRequest, Future[Reply | None]] | None] = TimedQueue()
        self.errors, self._served = ScriptErrors(), False
        self.problem: str | None = None  # of a page that is rendered all the same
        self._handlers: set[asyncio.Task[None]] = set()

    async def run(self, page: Page) -> str:
        self.page, self._leaving = page, asyncio.get_running_loop().create_future()
        self._devtools = await page.context.new_cdp_session(page)
        self._main_frame = (await self._devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._start_handler)
        await self._devtools.send("Fetch.enable")
        await page.add_init_script(f"{IDLE_SHARED_WORKER}; {NO_SERVICE_WORKER}; {NOTE_ROOTS}")
        page.on("pageerror", self.errors.add)
        settling = asyncio.ensure_future(self._settle(page))
        try:
            await asyncio.wait([settling, self._leaving], return_when=asyncio.FIRST_COMPLETED)
            if not self._leaving.done():
                return settling.result()
        finally:
            settling.cancel()
        # A script's redirect becomes a link.
        refresh = f'<meta http-equiv="refresh" content="0;url={html.escape(self._leaving.result())}">'
        with suppress(Error):
            return await html_of(page, self.url) + refresh
        return self.text + refresh

    async def _settle(self, page: Page) -> str:
        await page.goto(self.url, wait_until="networkidle", timeout=0)
        until = time.monotonic() + LATE_SECONDS
        while is_still_empty(rendered := await html_of(page, self.url)):
            if time.monotonic() > until and not self._handlers:
                self.problem = "refused" if self.errors.unanswered.intersection(LOADED) else None
                break
            await asyncio.sleep(LATE_STEP)
        return rendered

    async def html_so_far(self) -> str | None:
        """Of a page that polls, or waits for a slow request. None if its markup is not all read."""
        with suppress(TimeoutError, Error):
            async with asyncio.timeout(READING_SECONDS):
                if self.page and self._served and await self.page.evaluate(IS_PARSED):
                    return await html_of(self.page, self.url)
        return None

    def drop_requests(self) -> None:
        for handler in self._handlers:
            handler.cancel()

    def _start_handler(self, paused: dict[str, Any]) -> None:
        self._handlers.add(handler := asyncio.create_task(self._handle(paused)))
        handler.add_done_callback(self._handlers.discard)

    async def _handle(self, paused: dict[str, Any]) -> None:
        request = {"requestId": paused["requestId"]}
        is_navigation = paused["resourceType"] == "Document" and paused["frameId"] == self._main_frame
        is_leaving = is_navigation and self._served
        reply = self._navigate() if is_navigation else await self._answer(paused)
        with suppress(Error):  # the tab may be closed by now
            try:
                if reply:
                    await self._devtools.send("Fetch.fulfillRequest", request | as_response(reply))
            except Error:  # Chromium takes no header with a control character
                reply = None
            if not reply:
                self.errors.unanswered.add(paused["resourceType"])
                await self._devtools.send("Fetch.failRequest", request | {"errorReason": "Failed"})
        if is_leaving and not self._leaving.done():
            self._leaving.set_result(paused["request"]["url"])

    def _navigate(self) -> Reply:
        if self._served:
            return Reply(status=204)  # which leaves the page as it is
        self._served = True
        headers = {"content-type": "text/html; charset=utf-8"}
        return Reply(status=200, headers=headers, cookies=self.cookies, body=self.text.encode())

    async def _answer(self, paused: dict[str, Any]) -> Reply | None:
        request, kind = paused["request"], paused["resourceType"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if kind in STAND_INS:
            media_type, body = STAND_INS[kind]
            return Reply(status=200, headers={"content-type": media_type} | allowing(headers), body=body)
        if request["method"] == "OPTIONS" and headers.get("access-control-request-method") == "GET":
            return Reply(status=204, headers=allowing(headers))  # the answer to the GET still has to allow it
        if kind not in LOADED or request["method"] != "GET":
            return None
        # No script can set these two headers to another origin, and a frame with an opaque origin has no referrer.
        in_frame = headers.get("referer", "") if paused["frameId"] != self._main_frame else self.url
        initiator = resolve("/", headers.get("origin", in_frame)) or ""
        answer: Future[Reply | None] = Future()
        self.requests.put((PageRequest(request["url"], headers, initiator, kind == "Script"), answer))
        return await asyncio.wrap_future(answer)


class Browser:
    """Lives on a thread of its own. Chromium is started when it is first needed, and again after a crash."""

    def __init__(self, user_agent: str) -> None:
        self.user_agent, self._loop, self._starting = user_agent, asyncio.new_event_loop(), asyncio.Lock()
        self._tabs: dict[int, Tab] = {}
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._playwright = asyncio.run_coroutine_threadsafe(async_playwright().start(), self._loop).result()
        self._chromium: Chromium | None = None
        asyncio.run_coroutine_threadsafe(self._connected(), self._loop).result()

    def browse(self, call: Browse) -> PageRequest | Rendered:
        """Waits for the tab's next request, or until it has settled or its time is up, which closes it."""
        if isinstance(call.message, Markup):
            tab = Tab(call.url, *call.message)
            tab.rendered = asyncio.run_coroutine_threadsafe(self._render(tab), self._loop)
            tab.rendered.add_done_callback(lambda _: tab.requests.put(None))
        elif call.tab in self._tabs:
            tab = self._tabs.pop(call.tab)
            with suppress(InvalidStateError):  # the page has dropped the request
                tab.answer.set_result(call.message)
        else:
            return Rendered()
        with suppress(Empty):
            if call.seconds > 0 and not tab.rendered.done() and (asked := tab.requests.get(call.seconds)):
                self._tabs[call.tab], (request, tab.answer) = tab, asked
                return request
        if not tab.rendered.done():
            so_far = asyncio.run_coroutine_threadsafe(tab.html_so_far(), self._loop).result()
            if tab.rendered.cancel():  # unless it has settled meanwhile
                return Rendered(so_far, "timeout" if so_far is None else "unsettled", tab.errors.own())
        return Rendered(page := tab.rendered.result(), "failed" if page is None else tab.problem, tab.errors.own())

    async def _render(self, tab: Tab) -> str | None:
        chromium = await self._connected()
        with suppress(Error):
            context = await chromium.new_context(
                user_agent=self.user_agent, service_workers="block", accept_downloads=False
            )
            try:
                return await tab.run(await context.new_page())
            finally:
                with suppress(TimeoutError, Error):
                    await asyncio.wait_for(context.close(), CLOSING_SECONDS)
                tab.drop_requests()
        return None

    async def _connected(self) -> Chromium:
        async with self._starting:
            if not (self._chromium and self._chromium.is_connected()):
                try:
                    self._chromium = await self._playwright.chromium.launch(**launch_options())
                except Error as error:
                    raise CrawlError(f"Chromium does not start: {error.message[:500]}") from None
            return self._chromium
