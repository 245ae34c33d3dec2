"""What all of our tasks have in common."""

from typing import Any

from prefect.cache_policies import NO_CACHE

from linklake.fetch.spool import Superseded
from linklake.workers.pool import PoolClosed


def _worth_retrying(task: object, task_run: object, state: Any) -> bool:
    return not isinstance(state.data, PoolClosed | Superseded)


# The lake, not Prefect's cache, knows what is done.
PLAIN: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
# A failure of the web is a row. These retries are for ours, such as a killed worker.
RETRYING: dict[str, Any] = PLAIN | {"retries": 8, "retry_delay_seconds": 0.5, "retry_condition_fn": _worth_retrying}
