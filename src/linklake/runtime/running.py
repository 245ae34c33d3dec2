"""What surrounds the code of each flow: the link to the server, and the state that the run ends in."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import State
from prefect.exceptions import Abort, Pause
from prefect.states import Cancelled, Completed

import linklake.runtime.advice  # noqa: F401 - it adds logging filters
from linklake.analysis.summary import Summary
from linklake.analysis.wording import count
from linklake.errors import CrawlError, UsageError
from linklake.lake.catalog import storage_errors
from linklake.runtime.server.calling import outcome
from linklake.runtime.server.cancelling import RunCancelled
from linklake.runtime.server.link import current_link, open_link
from linklake.settings.advice import for_form

P = ParamSpec("P")
T = TypeVar("T")


def flow_body(body: Callable[P, T]) -> Callable[P, T]:
    """The flow must return what the body returns, which after a cancel or at --max-time is a state."""

    @wraps(body)
    def run(*arguments: P.args, **options: P.kwargs) -> Any:
        ended = (caller := outcome.get()) or Future()
        with open_link() as link:
            try:
                with link.cancellation.scope(), storage_errors():
                    result = body(*arguments, **options)
                ended.set_result(result)
            except BaseException as error:  # noqa: BLE001 - the future raises it
                if not caller and isinstance(error, UsageError | CrawlError):
                    error.args = (for_form(str(error)),)  # it becomes the message of the run's state
                ended.set_exception(error)
        if caller and link.is_away:
            raise Abort("The server is away.")  # else the engine tries for minutes to set the last state
        if (state := link.cancellation.state) and not (state.is_cancelling() or state.is_cancelled()):
            raise Pause(state=state)  # the engine leaves that state as it is
        if state:  # the server takes no other state now, even if the body has finished
            return Cancelled(message=str(stop := RunCancelled(state)), data=stop)
        return _paused_state(ended.result()) or ended.result()

    return run


def _paused_state(result: object) -> State | None:
    """Its type is Completed, so the flow's caller gets the result. A run of type Paused would wait for a person."""
    for summary in result if isinstance(result, list) else [result]:
        if isinstance(summary, Summary) and summary.state == "paused":
            message = (
                f"Crawl {summary.crawl_id} was paused by --max-time, with {count(summary.pending, 'URL')} pending. "
                "Nothing is lost: run the same command to resume it."
            )
            return Completed(name="PausedAtMaxTime", message=for_form(message), data=result)
    return None


def check_cancel() -> None:
    """For the start of a task, since a flow that is not on the main thread gets no signal."""
    if link := current_link.get(None):
        link.cancellation.check()
