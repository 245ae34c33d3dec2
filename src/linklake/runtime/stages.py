"""The tasks that run on the flow's own thread, where a cancel reaches them as a signal."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import State, Task
from prefect.exceptions import TerminationSignal
from prefect.states import Cancelled

from linklake.runtime.server.cancelling import Interrupt, RunCancelled, is_from_signal
from linklake.runtime.server.link import current_link

P = ParamSpec("P")
T = TypeVar("T")


class Stage(Task[P, T]):
    """Prefect marks a task as Cancelled only if it returns that state, and then lets the flow go on."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        result = super().__call__(*arguments, **options)
        if isinstance(result, State) and result.is_cancelled():
            raise Interrupt
        return result


def stage(**options: Any) -> Callable[[Callable[P, T]], Task[P, T]]:
    """As `task`, but when its run is cancelled it ends as Cancelled, and not as Crashed."""
    return lambda work: Stage(_returning_a_cancel(work), **options)


def _returning_a_cancel(work: Callable[P, T]) -> Callable[P, T]:
    @wraps(work)
    def run(*arguments: P.args, **options: P.kwargs) -> Any:
        try:
            return work(*arguments, **options)
        except (Exception, Interrupt, TerminationSignal) as error:
            if not (link := current_link.get(None)):
                raise
            if is_from_signal(error):
                link.ask_if_cancelled()
            if not link.cancellation.state:
                raise
            return Cancelled(message=str(RunCancelled(link.cancellation.state)))

    return run
