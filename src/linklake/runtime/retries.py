"""What all of our tasks have in common."""

import time
from collections import defaultdict, deque
from typing import Any
from uuid import UUID

from prefect.cache_policies import NO_CACHE

from linklake.runtime.cancelling import is_from_signal
from linklake.runtime.link import current_link
from linklake.workers.pool import PoolClosed

# A level may last for days, so it is failures in quick succession that end a run.
MAX_FAILURES, FAILURE_SECONDS = 8, 600

_failures: dict[UUID, deque[float]] = defaultdict(lambda: deque(maxlen=MAX_FAILURES + 1))


def _worth_retrying(task: object, task_run: Any, state: Any) -> bool:
    (times := _failures[task_run.id]).append(time.monotonic())
    too_many = len(times) > MAX_FAILURES and times[-1] - times[0] < FAILURE_SECONDS
    return not (too_many or _is_ending(state.data))


def _is_ending(error: BaseException) -> bool:
    cancelled = (link := current_link.get(None)) and link.cancellation.requested
    return bool(cancelled or isinstance(error, PoolClosed) or is_from_signal(error))


# The lake, not Prefect's cache, knows what is done.
PLAIN: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
# A failure of the web is a row. These retries are for ours, such as a killed worker.
RETRYING: dict[str, Any] = PLAIN | {
    "retries": 10_000,
    "retry_delay_seconds": 0.2,
    "retry_condition_fn": _worth_retrying,
}
