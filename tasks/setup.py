"""Gathers what a flow run needs: its credentials, the lake's lock, workers and a task runner."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from prefect.task_runners import ThreadPoolTaskRunner

from linklake import credentials
from linklake.credentials import Credentials, without_password
from linklake.errors import UsageError
from linklake.lake.compaction import sweep
from linklake.lake.layout import Lake
from linklake.lake.lock import writing
from linklake.settings import Settings
from linklake.tasks.stagehand import Stagehand
from linklake.work.crew import Crew
from linklake.work.equipment import check_equipment
from linklake.work.shift import Shift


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
def open_shift(settings: Settings, secrets: Credentials, typed_seeds: list[str]) -> Iterator[tuple[Shift, Stagehand]]:
    check_equipment(settings)
    with ExitStack() as stack:
        lake = stack.enter_context(writing(Lake(settings.lake)))
        sweep(lake)
        runner = stack.enter_context(ThreadPoolTaskRunner(max_workers=2 * settings.processes + 1))  # type: ignore[var-annotated]
        # The crew closes first, which frees the runner's threads.
        crew = stack.enter_context(closing(Crew(settings.processes, secrets)))
        if settings.dask:
            from linklake.tasks.cluster import open_cluster  # Dask is an extra

            stagehand = stack.enter_context(open_cluster(settings, secrets, lake))
        else:
            stagehand = Stagehand(runner, crew)
        shift = Shift(lake, settings, crew, typed_seeds)
        yield shift, stagehand
        shift.hosts.close()


def _from_block(name: str) -> Credentials:
    from prefect.blocks.system import Secret

    try:
        value = Secret.load(name).get()  # type: ignore[union-attr]
        return Credentials(**(json.loads(value) if isinstance(value, str) else value))
    except (ValueError, TypeError):
        raise UsageError(
            f'--secret-block {name!r} must name a Secret that holds {{"header": ["Name: value"], "proxy": "URL"}}.'
        ) from None
