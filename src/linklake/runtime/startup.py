"""Gathers what a flow run needs: its credentials, the lake's lock, workers and a task runner."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from prefect.task_runners import ThreadPoolTaskRunner

from linklake import credentials
from linklake.crawling.session import Session
from linklake.credentials import Credentials
from linklake.errors import UsageError
from linklake.fetch.http.access import Access
from linklake.inputs.seeds import read_seeds
from linklake.lake.contents import describe
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.lake.publishing import sweep
from linklake.runtime.artifacts import warn
from linklake.runtime.requirements import check_requirements
from linklake.runtime.server.blocks import load_secret
from linklake.runtime.server.link import current_link
from linklake.runtime.server.stored_passwords import remove_own_passwords, restore_logins
from linklake.runtime.submitter import TaskSubmitter
from linklake.settings import Settings
from linklake.workers.pools import WorkerPools

MOST_TASKS = 10_000  # one for each fetcher, and two more; their threads start as they are needed
HAS_LOGIN = re.compile(r"\s*([a-z]+://)?[^/?#]*@", re.I)


def gather_credentials(settings: Settings, seeds: Sequence[str] = ()) -> Credentials:
    """From the environment, then a Secret block, then the caller; the later wins. `seeds` is the flow's parameter."""
    remove_own_passwords()
    gathered = Credentials.from_environment()
    if "@" in (settings.proxy or ""):
        raise UsageError("Prefect stores parameters. Put a proxy with a password in $LINKLAKE_PROXY or a Secret block.")
    gathered.update(Credentials(proxy=settings.proxy))
    if settings.secret_block:
        gathered.update(_from_block(settings.secret_block))
    gathered.update(credentials.given.get() or Credentials())
    restore_logins(seeds, gathered.logins)
    return gathered


@contextmanager
def open_session(
    settings: Settings,
    secrets: Credentials,
    seeds: list[str],
    trusted: list[str] | None = None,
    bare: Sequence[str] = (),
) -> Iterator[tuple[Session, TaskSubmitter]]:
    """`trusted` are the seeds that a user has typed, if they are not the same as `seeds`."""
    check_requirements(settings)
    access = Access.for_seeds(seeds, settings, secrets, trusted, bare)
    link = current_link.get()
    with ExitStack() as stack:
        lake = stack.enter_context(writing(Lake(settings.lake), settings.patience))
        if lake.damage:
            warn(
                f"{describe(lake, lake.damage.items())}. This run goes on without what is lost. See `linklake verify`."
            )
        sweep(lake)
        runner = stack.enter_context(ThreadPoolTaskRunner(max_workers=MOST_TASKS))  # type: ignore[var-annotated]
        pools = stack.enter_context(closing(WorkerPools(settings.processes)))
        session, submitter = Session(lake, settings, pools, access, seeds), TaskSubmitter(runner)
        stack.enter_context(closing(session.hosts))
        submitter.checks += [link.cancellation.check, lake.storage.check]
        submitter.checks.append(lambda: setattr(session, "is_paused", link.is_paused))
        link.cancellation.last_resorts.append(pools.close)
        if settings.dask:
            from linklake.runtime.dask.cluster import open_cluster  # Dask is an extra
            from linklake.runtime.dask.pools import ClusterFetchers, ClusterParsers

            cluster = stack.enter_context(open_cluster(settings, lake))
            session.fetchers, session.parsers = ClusterFetchers(cluster), ClusterParsers(cluster, lake)
            submitter.checks.append(cluster.check)
        yield session, submitter


def _from_block(name: str) -> Credentials:
    value = load_secret(name)
    try:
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
            '{"header": ["Name: value"], "login": ["https://USER:PASSWORD@HOST"], "proxy": "URL", "notify": ["URL"]}.'
        ) from None
