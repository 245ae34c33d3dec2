"""Makes sure, before any request, that each member of a Dask cluster can do its work."""

import os
import tempfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from linklake import __version__
from linklake.errors import CrawlError, UsageError
from linklake.lake.layout import Lake
from linklake.runtime.requirements import CONNECT_SECONDS, check_requirements
from linklake.settings import Settings

VERSION = f"{__name__}:__version__"  # asked for through the standard library, which a bare worker has too


def check_cluster(client: Any, settings: Settings, lake: Lake) -> None:
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise CrawlError(f"The cluster has no worker. Start one with: dask worker {settings.dask}") from None
    for worker, version in client.run(resolve_name, VERSION, on_error="return").items():
        _require_package(f"worker {worker}", version)
    try:
        version = client.run_on_scheduler(resolve_name, VERSION)  # it unpickles each task
    except ImportError as error:
        version = error
    _require_package("scheduler", version)
    lake.work.mkdir(exist_ok=True)
    lake.storage.flush()
    with tempfile.NamedTemporaryFile(dir=lake.work) as token:
        problems = client.run(_problem_here, settings, str(lake.path), Path(token.name))
    for worker, problem in problems.items():
        if problem:
            raise CrawlError(f"The Dask worker {worker} {problem}")


def _require_package(member: str, version: object) -> None:
    if isinstance(version, OSError):
        raise CrawlError(f"The Dask {member} does not answer ({version}). Restart it, or take it out of the cluster.")
    if version != __version__:
        found = f"has {version}" if isinstance(version, str) else f"cannot import it: {version}"
        raise CrawlError(f"The Dask {member} needs linklake {__version__}, and {found}. Install linklake[dask] there.")


def _problem_here(settings: Settings, location: str, token: Path) -> str | None:
    try:
        if (lake := Lake(location)).storage.is_shared_disk and not os.access(token, os.R_OK | os.W_OK):
            return f"cannot see or write to the lake {location}. Mount it there at that path, for the same user."
        lake.check()  # a parser reads the bodies that a 304 stands for
        check_requirements(settings.model_copy(update={"dask": None}))
    except (UsageError, CrawlError) as error:
        return f"is not ready: {error}"
    return None
