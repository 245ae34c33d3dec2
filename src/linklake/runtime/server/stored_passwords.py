"""Takes passwords out of the parameters that Prefect has stored for a run.

`***` stays in their place, so that a retry or a copy of the run knows that it lacks a login.
"""

import os
from collections.abc import Sequence
from typing import Any

from httpx import HTTPError
from prefect import get_client
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound

from linklake.crawling.progress import log
from linklake.credentials import REMOVED, without_proxy_login
from linklake.errors import UsageError
from linklake.inputs.lists import as_url, with_login_hidden
from linklake.inputs.seeds import read_seeds
from linklake.settings import MonitorSettings
from linklake.urls.normalize import origin_of

USE_A_BLOCK = 'a Secret block that holds {"login": ["https://USER:PASSWORD@HOST"]}, and name it with --secret-block.'


def remove_passwords(flow: object, flow_run: FlowRun, state: object) -> None:
    """Also each flow's hook on failure, since a run with an invalid parameter never reaches the flow's code."""
    if (hidden := _hidden(flow_run.parameters)) == flow_run.parameters:
        return
    try:
        with get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, parameters=hidden)
    except HTTPError:
        log.warning("Warning: the Prefect server did not let a password be removed from this run. Delete the run.")
    else:
        flow_run.parameters = hidden


def remove_own_passwords() -> None:
    if run := _this_run():
        remove_passwords(None, run, None)


def restore_logins(seeds: Sequence[str], logins: dict[str, str]) -> None:
    """Each seed whose password was removed needs one in `logins`, or in the run's deployment."""
    with_login = {hidden for seed in seeds if f"{REMOVED}@" in (hidden := _hidden_seed(seed))}
    deployed = [seed for seed in _deployment_seeds() if _hidden_seed(seed) in with_login] if with_login else []
    if deployed := [seed for seed in deployed if _hidden_seed(seed) != seed and as_url(seed.strip())]:
        log.warning("Warning: the deployment keeps a password in its seeds. Move it to %s", USE_A_BLOCK)
        read_seeds(deployed, logins)
    for seed in with_login.intersection(seeds):
        if (url := as_url(seed)) and origin_of(url) not in logins:
            raise UsageError(
                f"The password of {seed} was removed from Prefect's parameters when the run first started. "
                f"Start a new run with the password, or save {USE_A_BLOCK}"
            )


def _hidden(parameters: dict[str, Any]) -> dict[str, Any]:
    """They are as they were given, so a value may have any type."""
    hidden = dict(parameters)
    if seeds := hidden.get("seeds"):
        hidden["seeds"] = list(map(_hidden_seed, seeds)) if isinstance(seeds, list) else _hidden_seed(seeds)
    if isinstance(settings := hidden.get("settings"), dict):
        hidden["settings"] = settings = dict(settings)
        if isinstance(proxy := settings.get("proxy"), str):
            settings["proxy"] = without_proxy_login(proxy, f"{REMOVED}@")
        # A name that is no setting, such as `header` or `login`, may have been meant for a secret.
        settings |= {name: REMOVED for name in settings.keys() - MonitorSettings.model_fields.keys() if settings[name]}
    return hidden


def _hidden_seed(seed: Any) -> Any:
    is_text = isinstance(seed, str) and "@" in seed and not os.path.exists(seed)  # noqa: PTH110 - it takes any text
    return with_login_hidden(seed.strip()) if is_text else seed


def _deployment_seeds() -> list[str]:
    if not ((run := _this_run()) and run.deployment_id):
        return []
    try:
        with get_client(sync_client=True) as client:
            seeds = client.read_deployment(run.deployment_id).parameters.get("seeds")
    except (HTTPError, ObjectNotFound):
        return []
    return [seed for seed in seeds if isinstance(seed, str)] if isinstance(seeds, list) else []


def _this_run() -> FlowRun | None:
    return context.flow_run if (context := FlowRunContext.get()) else None
