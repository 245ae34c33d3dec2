"""Gathers what a flow run needs: its credentials, the lake's lock, workers and a task runner."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from prefect.task_runners import ThreadPoolTaskRunner

from linklake import credentials
from linklake.crawling.session import Session
from linklake.credentials import Credentials, without_password
from linklake.errors import UsageError
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.publishing import sweep
from linklake.runtime.requirements import check_requirements
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings
from linklake.workers.pools import WorkerPools

MOST_TASKS = 10_000  # one for each fetcher, and two more; their threads start as they are needed


def gather_credentials(settings: Settings) -> Credentials:
    """From the environment, then a Secret block, then the caller; the later wins."""
    gathered = Credentials.from_environment()
    if settings.proxy and without_password(settings.proxy) != settings.proxy:
        raise UsageError("Prefect stores parameters. Put a proxy with a password in $LINKLAKE_PROXY or a Secret block.")
    gathered.update(Credentials(proxy=settings.proxy))
    if settings.secret_block:
        gathered.update(_from_block(settings.secret_block))
    gathered.update(credentials.given.get() or Credentials())
    return gathered


@contextmanager
def open_session(
    settings: Settings, secrets: Credentials, typed_seeds: list[str]
) -> Iterator[tuple[Session, TaskSubmitter]]:
    check_requirements(settings)
    with ExitStack() as stack:
        lake = stack.enter_context(writing(Lake(settings.lake)))
        sweep(lake)
        runner = stack.enter_context(ThreadPoolTaskRunner(max_workers=MOST_TASKS))  # type: ignore[var-annotated]
        pools = stack.enter_context(closing(WorkerPools(settings.processes)))
        session, submitter = Session(lake, settings, pools, secrets, typed_seeds), TaskSubmitter(runner)
        stack.enter_context(closing(session.hosts))
        if settings.dask:
            from linklake.runtime.cluster import open_cluster  # Dask is an extra

            cluster = stack.enter_context(open_cluster(settings, lake))
            session.fetchers, session.parsers = cluster.fetchers, cluster.parsers
            submitter.checks.append(cluster.check)
        yield session, submitter


def _from_block(name: str) -> Credentials:
    from prefect.blocks.system import Secret

    try:
        value = Secret.load(name).get()  # type: ignore[union-attr]
        return Credentials(**(json.loads(value) if isinstance(value, str) else value))
    except (ValueError, TypeError):
        raise UsageError(
            f'--secret-block {name!r} must name a Secret that holds {{"header": ["Name: value"], "proxy": "URL"}}.'
        ) from None
