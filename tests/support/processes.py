"""Real processes: the command line, and a Prefect server."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

from support.forking import Forked, can_fork

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[2]
QUIET = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1", "PREFECT_SERVER_UI_ENABLED": "false"}
# One client, since making one takes 30 ms. It keeps no connection, which the server might close as it is used again.
HTTP = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def start(*arguments, program="linklake", env=(), fork=True, **options):
    """`fork=False` runs the real executable, for a test of how it starts."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    environment = {name: value for name, value in (os.environ | dict(env)).items() if value is not None}
    command = [str(BIN / program), *map(str, arguments)]
    if fork and program in ("linklake", "dask") and can_fork(options):
        return Forked("commands", command, env=environment, **options)
    return subprocess.Popen(command, env=environment, **options)


def cli(*arguments, status=0, env=(), **options):
    """Runs a command to its end. Nobody looks at its workers meanwhile, so they are forks too."""
    with start(*arguments, env={"FORK_WORKERS": "1"} | dict(env), **options) as process:
        try:
            stdout, stderr = process.communicate(timeout=240)
        finally:
            process.kill()
    assert process.returncode == status, stdout + stderr
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            living += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return living


@contextlib.contextmanager
def background(*arguments, **options):
    """A process of ours that is ended, with its children, when the block ends."""
    process = start(*arguments, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [psutil.Process(process.pid), *descendants(process)] if process.poll() is None else ():
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.communicate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def prefect_server(*flags, port=None):
    """Yields the API's address at once. `await_prefect` waits until it answers."""
    port = port or free_port()
    prefect = "import gc; gc.set_threshold(100_000); from prefect.cli import app; app()"  # starts sooner
    with background("-c", prefect, "server", "start", "--host", "127.0.0.1", "--port", port, *flags, program="python"):
        yield f"http://127.0.0.1:{port}/api"


def await_prefect(url):
    def answers():
        with contextlib.suppress(httpx.TransportError):
            return HTTP.get(f"{url}/health").is_success

    until(answers)


def prefect_api(path, items=None, **body):
    def answer():
        response = HTTP.post(os.environ["PREFECT_API_URL"] + path, json=items or body)
        return response.status_code != 503 and response  # 503: its database is locked for the moment

    return until(answer).raise_for_status().json()


def flow_run_into(lake):
    """The latest. The server is shared, and answers with 200 rows at most."""
    runs = prefect_api("/flow_runs/filter", sort="START_TIME_DESC", flow_runs={"start_time": {"is_null_": False}})
    return next(run for run in runs if f'"{lake.path}"' in json.dumps(run["parameters"]))


def belonging_to(run, kind):
    if kind == "logs":
        return prefect_api("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
    return prefect_api(f"/{kind}/filter", flow_runs={"id": {"any_": [run["id"]]}})
