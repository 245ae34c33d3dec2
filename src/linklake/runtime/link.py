"""A flow run's link to its Prefect server. The crawl never waits for that server, and never fails for it."""

import logging
import queue
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.objects import State
from prefect.client.schemas.responses import OrchestrationResult, SetStateStatus, StateAcceptDetails, StateRejectDetails
from prefect.context import FlowRunContext
from prefect.states import Cancelled

from linklake.crawling.progress import log
from linklake.credentials import without_password
from linklake.runtime.cancelling import Cancellation, RunCancelled
from linklake.runtime.senders import adapt_senders, is_outage, on_lost_connection, server_is_away
from linklake.runtime.server import prefect_settings
from linklake.workers.pool import in_background
from linklake.workers.queues import TimedQueue

Call = Callable[[SyncPrefectClient], object]
POLL_SECONDS = 2.0
ANSWER_SECONDS, ANSWER_SECONDS_IF_AWAY = 10.0, 3.0

current_link: ContextVar["ServerLink"] = ContextVar("current_link")


class ServerLink:
    """One thread makes the calls, in order, and between them looks whether the run was cancelled."""

    def __init__(self, run_id: UUID, url: str) -> None:
        self.run_id, self.url, self.cancellation = run_id, url, Cancellation()
        self._calls: TimedQueue[Call | None] = TimedQueue()
        self._warned = self._given_up = False
        self._polled = time.monotonic()
        self._caller = in_background(copy_context().run, self._make_calls)
        on_lost_connection.append(self._warn)

    def send(self, call: Call) -> None:
        """Make the call as soon as the server answers."""
        self._calls.put(call)

    def close(self) -> None:
        self._calls.put(None)
        try:
            self._caller.result(_seconds_to_wait())
        except TimeoutError:
            self._warn()
        finally:
            self._given_up = True
            on_lost_connection.remove(self._warn)

    def adapt(self, client: Any) -> None:
        """Prefect's engine fails a run whose last state it cannot set, or whose concurrency lease it cannot renew."""
        set_state, renew = client.set_flow_run_state, client.renew_concurrency_lease

        def set_last_state(run_id: UUID, state: State, force: bool = False) -> Any:
            if run_id != self.run_id:
                return set_state(run_id, state, force=force)
            client.set_flow_run_state, client.renew_concurrency_lease = set_state, renew  # a parent flow may share it
            return self._set_last_state(set_state, state, force)

        def renew_if_possible(**lease: object) -> None:
            with suppress(Exception):  # the lake's lock keeps two runs apart without it
                renew(**lease)

        client.set_flow_run_state, client.renew_concurrency_lease = set_last_state, renew_if_possible

    def _set_last_state(self, set_state: Callable[..., Any], state: State, force: bool) -> Any:
        if cancelled := self.cancellation.requested and not state.is_completed():
            state, force = Cancelled(message=str(RunCancelled())), True
        result: OrchestrationResult[Any]
        try:
            result = in_background(copy_context().run, set_state, self.run_id, state, force).result(_seconds_to_wait())
        except Exception:  # noqa: BLE001 - whatever is wrong with the server, the lake is complete
            self._warn()
            result = OrchestrationResult(state=state, status=SetStateStatus.ACCEPT, details=StateAcceptDetails())
        if cancelled:  # the engine takes another state than the one it proposed only from a rejection
            return OrchestrationResult(state=result.state, status=SetStateStatus.REJECT, details=StateRejectDetails())
        return result

    def _make_calls(self) -> None:
        with (
            prefect_settings("client", max_retries=0),
            get_client(sync_client=True, httpx_settings={"timeout": ANSWER_SECONDS}) as client,
        ):
            while not self._given_up and (call := self._next_call()):
                self._make_call(call, client)

    def _next_call(self) -> Call | None:
        if (left := self._polled + POLL_SECONDS - time.monotonic()) > 0:
            with suppress(queue.Empty):
                return self._calls.get(timeout=left)
        return self._look_for_cancel

    def _make_call(self, call: Call, client: SyncPrefectClient) -> None:
        """Try until the server answers. A call that it refuses is dropped."""
        has_failed = False
        while not self._given_up:
            try:
                call(client)
            except Exception as error:  # noqa: BLE001 - no answer of the server may end the crawl
                if is_outage(error):
                    if has_failed:  # a busy server fails a call now and then
                        self._warn()
                        time.sleep(POLL_SECONDS)
                    has_failed = True
                    continue
            server_is_away.clear()
            return

    def _look_for_cancel(self, client: SyncPrefectClient) -> None:
        try:
            state = client.read_flow_run(self.run_id).state
        finally:
            self._polled = time.monotonic()
        if state and (state.is_cancelling() or state.is_cancelled()):
            self.cancellation.request()

    def _warn(self) -> None:
        server_is_away.set()
        if not self._warned:
            self._warned = True
            log.warning(
                "Warning: the Prefect server at %s does not answer. The crawl does not need it, "
                "but Prefect's record of this run may be incomplete.",
                without_password(self.url),
            )


@contextmanager
def open_link() -> Iterator[ServerLink]:
    context = FlowRunContext.get()
    assert context
    assert context.flow_run
    adapt_senders()
    for name in ("prefect.task_runs", "prefect.flow_runs"):
        logging.getLogger(name).addFilter(_is_worth_logging)
    link = ServerLink(context.flow_run.id, str(context.client.api_url))
    link.adapt(context.client)
    token = current_link.set(link)
    try:
        with link.cancellation.scope():
            yield link
    finally:
        current_link.reset(token)
        link.close()


def _seconds_to_wait() -> float:
    return ANSWER_SECONDS_IF_AWAY if server_is_away.is_set() else ANSWER_SECONDS


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Not that each of our tasks completed, which buries the levels' lines, nor a cancel as if it were a crash."""
    if link := current_link.get(None):
        is_from_cancel = link.cancellation.requested and record.levelno >= logging.ERROR
        return not (is_from_cancel or str(record.msg).startswith("Finished in state Completed"))
    return True
