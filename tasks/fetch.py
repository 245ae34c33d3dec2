from pathlib import Path

from prefect import task

from linklake.credentials import Credentials
from linklake.fetch.fetcher import fetch
from linklake.runtime.retries import RETRYING
from linklake.workers.pool import Executor


@task(task_run_name="level {depth}: fetch", **RETRYING)
def fetch_batch(fetchers: Executor, batch: Path, credentials: Credentials, depth: int) -> int:
    """Fetch a batch's URLs, politely. The task owns their hosts while it runs, and a rerun skips what is stored."""
    return fetchers.run(fetch, batch, credentials)
