"""What all of our tasks have in common."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from prefect.cache_policies import NO_CACHE

from linklake.runtime.server.cancelling import is_from_signal
from linklake.runtime.server.link import current_link
from linklake.workers.pool import PoolClosed

# A level may last for days, so it is failures in quick succession that end a run.
MAX_FAILURES, FAILURE_SECONDS = 8, 600
NOT_RETRIED = "The task is not retried, since it may have left a step half done."

_failures: dict[UUID, deque[float]] = defaultdict(lambda: deque(maxlen=MAX_FAILURES + 1))


@contextmanager
def not_retried() -> Iterator[None]:
    """For code that keeps state in memory. A retry could wait for ever on what a failed step has dropped from it.

    So an error in the block ends the run, and the next run builds that state again from the files.
    """
    try:
        yield
    except Exception as error:
        error.add_note(NOT_RETRIED)
        raise


def _worth_retrying(task: object, task_run: Any, state: Any) -> bool:
    (times := _failures[task_run.id]).append(time.monotonic())
    too_many = len(times) > MAX_FAILURES and times[-1] - times[0] < FAILURE_SECONDS
    return not (too_many or NOT_RETRIED in getattr(state.data, "__notes__", ()) or _is_ending(state.data))


def _is_ending(error: BaseException) -> bool:
    cancelled = (link := current_link.get(None)) and link.cancellation.state
    return bool(cancelled or isinstance(error, PoolClosed) or is_from_signal(error))


# The lake, not Prefect's cache, knows what is done.
PLAIN: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
# A failure of the web is a row. These retries are for ours, such as a killed worker.
RETRYING: dict[str, Any] = PLAIN | {
    "retries": 10_000,
    "retry_delay_seconds": 0.2,
    "retry_condition_fn": _worth_retrying,
}
