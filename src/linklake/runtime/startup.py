"""Gathers what a flow run needs: its credentials, the lake's lock, workers and a task runner."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from prefect import get_run_logger
from prefect.task_runners import ThreadPoolTaskRunner

from linklake import credentials
from linklake.crawling.session import Session
from linklake.credentials import Credentials, without_password
from linklake.errors import UsageError
from linklake.fetch.access import Access
from linklake.inputs.seeds import read_seeds
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.publishing import sweep
from linklake.runtime.blocks import load_secret
from linklake.runtime.link import open_link
from linklake.runtime.requirements import check_requirements
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings
from linklake.workers.pools import WorkerPools

MOST_TASKS = 10_000  # one for each fetcher, and two more; their threads start as they are needed
HAS_LOGIN = re.compile(r"\s*([a-z]+://)?[^/?#]*@", re.I)


def gather_credentials(settings: Settings, seeds: Sequence[str] = ()) -> Credentials:
    """From the environment, then a Secret block, then the caller; the later wins. `seeds` is the flow's parameter."""
    _warn_of_stored_passwords(seeds)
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
    settings: Settings, secrets: Credentials, seeds: list[str], trusted: list[str] | None = None
) -> Iterator[tuple[Session, TaskSubmitter]]:
    """`trusted` are the seeds that a user has typed, if they are not the same as `seeds`."""
    check_requirements(settings)
    access = Access.for_seeds(seeds, settings, secrets, trusted)
    with ExitStack() as stack:
        cancellation = stack.enter_context(open_link()).cancellation
        lake = stack.enter_context(writing(Lake(settings.lake), settings.patience))
        sweep(lake)
        runner = stack.enter_context(ThreadPoolTaskRunner(max_workers=MOST_TASKS))  # type: ignore[var-annotated]
        pools = stack.enter_context(closing(WorkerPools(settings.processes)))
        session, submitter = Session(lake, settings, pools, access, seeds), TaskSubmitter(runner)
        stack.enter_context(closing(session.hosts))
        submitter.checks += [cancellation.check, lake.storage.check]
        cancellation.last_resorts.append(pools.close)
        if settings.dask:
            from linklake.runtime.cluster import open_cluster, sharing_a_disk  # Dask is an extra
            from linklake.runtime.relay import relaying

            cluster = stack.enter_context(open_cluster(settings, lake))
            executors = sharing_a_disk(cluster) if lake.storage.is_shared_disk else relaying(cluster, lake)
            session.fetchers, session.parsers = executors
            submitter.checks.append(cluster.check)
        yield session, submitter


def _warn_of_stored_passwords(seeds: Sequence[str]) -> None:
    if numbers := [str(number) for number, seed in enumerate(seeds, 1) if HAS_LOGIN.match(seed)]:
        get_run_logger().warning(
            "Seed number %s holds a password, which Prefect has stored with this run's parameters. Delete the run. "
            'Leave it out of the seed, save a Secret block that holds {"login": ["https://USER:PASSWORD@HOST"]}, '
            "and name it with --secret-block.",
            ", ".join(numbers),
        )


def _from_block(name: str) -> Credentials:
    try:
        value = load_secret(name)
        entries = dict(json.loads(value) if isinstance(value, str) else value)
        login = entries.pop("login", [])
        secrets = Credentials(**entries)
        for url in [login] if isinstance(login, str) else login:
            if not HAS_LOGIN.match(url):
                raise ValueError("no user name")
            read_seeds([url], secrets.logins)  # for its password alone: it is not crawled
        return secrets
    except (ValueError, TypeError):
        raise UsageError(
            f"--secret-block {name!r} must name a Secret that holds any of "
            '{"header": ["Name: value"], "login": ["https://USER:PASSWORD@HOST"], "proxy": "URL"}.'
        ) from None
