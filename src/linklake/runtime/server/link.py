"""A flow run's link to its Prefect server. The crawl never waits for that server, and never fails for it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any
from uuid import UUID

import httpx
from prefect import State, get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings

from linklake.crawling.progress import log
from linklake.fetch.politeness.retry_after import retry_after
from linklake.runtime.server.calling import users_server, warn_of_outage
from linklake.runtime.server.cancelling import Cancellation
from linklake.workers.pool import in_background

Call = Callable[[SyncPrefectClient], object]
POLL_SECONDS, CLOUD_POLL_SECONDS, LONGEST_POLL_SECONDS = 2.0, 10.0, 30.0
ANSWER_SECONDS, SIGNAL_SECONDS, CLOSING_SECONDS = 10.0, 3.0, 30.0
LOGS_PER_CALL = 100
RUN_LOGGERS = [logging.getLogger("prefect.flow_runs"), logging.getLogger("prefect.task_runs")]

current_link: ContextVar["ServerLink"] = ContextVar("current_link")


class ServerLink:
    """One thread sends the run's log lines and artifacts, and reads its state, in a round every few seconds."""

    def __init__(self) -> None:
        self.run_id, self.url, self.cancellation = flow_run.id, users_server() or "", Cancellation()
        self.is_paused = self.is_away = self._is_throttled = self._has_warned = self._has_ended = False
        self._calls: deque[Call] = deque()
        self._logs: list[dict[str, Any]] = []
        self._log_handler, self._closing = APILogHandler(), threading.Event()
        self._thread = in_background(copy_context().run, self._make_rounds)

    def send(self, call: Call) -> None:
        """Make the call in the next round that the server answers."""
        self._calls.append(call)

    def take_log(self, record: logging.LogRecord) -> bool:
        """A logging filter. In an outage, Prefect's own sender would drop the line and print an error."""
        if getattr(record, "flow_run_id", None) != self.run_id:
            return True
        is_from_cancel = self.cancellation.state and record.levelno >= logging.ERROR
        if is_from_cancel or str(record.msg).startswith("Finished in state Completed"):  # it buries the levels' lines
            return False
        if getattr(record, "send_to_api", True) and get_current_settings().logging.to_api.enabled:
            record.send_to_api = False
            line = self._log_handler.prepare(record)
            self._logs.append({name: value for name, value in line.items() if not name.startswith("_")})
        return True

    def ask_if_cancelled(self) -> None:
        """On a SIGTERM, which a worker sends for a cancel sooner than the next round would tell of it."""
        if not (self.cancellation.state or self.is_away):
            with suppress(httpx.HTTPError), _client(SIGNAL_SECONDS) as client, _dropped_if_refused():
                self._obey(client.read_flow_run(UUID(self.run_id)).state)

    def close(self) -> None:
        self._closing.set()
        try:
            self._thread.result(CLOSING_SECONDS)
        except TimeoutError:
            if not self._is_throttled:
                self._mark_away()
        finally:
            self._has_ended = True

    def _make_rounds(self) -> None:
        is_cloud = self.url.startswith(get_current_settings().cloud.api_url)
        usual, failures = CLOUD_POLL_SECONDS if is_cloud else POLL_SECONDS, 0
        with _client(ANSWER_SECONDS) as client:
            while not self._has_ended:
                is_last, asked_wait = self._closing.is_set(), 0.0
                try:
                    self._make_round(client)
                    failures, self.is_away = 0, False
                except httpx.HTTPError as error:
                    failures += 1
                    answer = error.response if isinstance(error, httpx.HTTPStatusError) else httpx.Response(503)
                    asked_wait = retry_after(answer.headers)
                    self._is_throttled = answer.status_code == 429
                    if failures > 1 and not self._is_throttled:  # a busy server fails a call now and then
                        self._mark_away()
                if is_last and (not failures or (self.is_away and not self._is_throttled)):
                    return
                pause = min(usual * 2 ** min(max(failures - 1, 0), 5), LONGEST_POLL_SECONDS)
                if asked_wait or (failures and self._is_throttled):
                    time.sleep(max(asked_wait, pause))
                elif failures != 1:
                    self._closing.wait(pause)

    def _make_round(self, client: SyncPrefectClient) -> None:
        with _dropped_if_refused():
            self._obey(client.read_flow_run(UUID(self.run_id)).state)
        while self._calls:
            with _dropped_if_refused():
                self._calls[0](client)
            self._calls.popleft()
        while lines := self._logs[:LOGS_PER_CALL]:
            with _dropped_if_refused():
                client.create_logs(lines)
            del self._logs[: len(lines)]

    def _obey(self, state: State | None) -> None:
        if not state:
            return
        has_timed_out = self.is_paused and state.is_final()
        is_suspended = state.is_paused() and state.state_details.pause_reschedule
        if state.is_cancelling() or state.is_cancelled() or is_suspended or has_timed_out:
            self.cancellation.request(state)
        elif state.is_paused() != self.is_paused:
            self.is_paused = state.is_paused()
            log.info("%s in Prefect.", "Paused" if self.is_paused else "Resumed")

    def _mark_away(self) -> None:
        if not self.is_away:
            # A connected sender would try each later event for 7 s, also at exit. A new one gives up on them together.
            EventsWorker.drain_all(timeout=0)
        if not self._has_warned:
            warn_of_outage(self.url)
        self.is_away = self._has_warned = True


@contextmanager
def open_link() -> Iterator[ServerLink]:
    token = current_link.set(link := ServerLink())
    for logger in RUN_LOGGERS:
        logger.addFilter(link.take_log)
    try:
        yield link
    finally:
        current_link.reset(token)
        link.close()
        for logger in () if link.is_away else RUN_LOGGERS:  # else it must also take the engine's last line
            logger.removeFilter(link.take_log)


@contextmanager
def _client(timeout: float) -> Iterator[SyncPrefectClient]:
    with (
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client(sync_client=True, httpx_settings={"timeout": timeout}) as client,
    ):
        yield client


@contextmanager
def _dropped_if_refused() -> Iterator[None]:
    """An error passes only if the same call may work later."""
    try:
        yield
    except httpx.HTTPStatusError as error:
        if error.response.is_server_error or error.response.status_code in (408, 429):
            raise
    except httpx.TransportError:
        raise
    except Exception:  # noqa: BLE001 - no answer of the server may end the crawl
        log.debug("The Prefect server refused a call.", exc_info=True)
