"""Imports the slow libraries once, then forks a process for each program that `fork_client` asks for.

Run as `python fork_server.py KIND LISTENER`, where the listener is the file descriptor of a Unix socket.
"""

import contextlib
import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading

from linklake.workers.imports import hide_modules

HIDDEN = {"commands": ["pandas"], "workers": ["numpy", "pandas"]}  # as the real programs have it
PRELOADED = {
    "commands": """linklake.api linklake.flows.crawl linklake.flows.monitor linklake.analysis.ranks prefect.flow_engine
        prefect.task_engine tldextract distributed""",
    "workers": "linklake.fetch.fetcher linklake.crawling.rows.extraction linklake.sites.profile tldextract",
}
READ_AT_START = ("PYTHON", "PREFECT_", "DASK_", "LC_", "LANG", "TZ", "HOME")


def serve(kind, listener):
    """Returns only in a forked process, with the client's request."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:  # which closes when pytest ends
        for module in PRELOADED[kind].split():  # not before, since many runs of pytest start no program
            importlib.import_module(module)
        if (duckdb := sys.modules.get("duckdb")) and duckdb.__version__.startswith("1."):
            duckdb.execute("set threads = 1")  # DuckDB 1 starts threads on import, and a fork would lack them
        gc.freeze()
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                return fork_and_report(client)
        reap()
    reap()
    os._exit(0)


def reap():
    """Waiting for the children that have ended adds their processor time to what `time pytest` shows."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def fork_and_report(client):
    """The child returns the request. The parent tells the client the child's id, and then its exit status."""
    streams = socket.recv_fds(client, 1, 3)[1]
    with client.makefile("rb") as reader:
        request = marshal.load(reader)
    if not (pid := os.fork()):
        os.setpgid(0, 0)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        return request
    for stream in streams:
        os.close(stream)
    threading.Thread(target=kill_when_closed, args=[client, pid], daemon=True).start()
    with contextlib.suppress(OSError):
        client.sendall(b"%d\n" % pid)
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def kill_when_closed(client, pid):
    with contextlib.suppress(OSError):
        client.recv(1)
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def run(command, folder, environment):
    """`command` is what would follow `python`: a script or `-m MODULE`, and its arguments."""
    os.chdir(folder)
    if any(name.startswith(READ_AT_START) for name, _ in environment.items() ^ os.environ.items()):
        os.execve(sys.executable, [sys.executable, "-P", *command], environment)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    if environment.get("FORK_WORKERS"):
        importlib.import_module("support.forking").forked_workers().start()
    if command[0] == "-m":
        sys.argv = command[1:]
        runpy.run_module(command[1], run_name="__main__")
    else:
        sys.argv = command
        runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    sys.path[0] = os.path.dirname(sys.path[0])  # noqa: PTH120
    hide_modules(*HIDDEN[sys.argv[1]])
    run(*serve(sys.argv[1], socket.socket(fileno=int(sys.argv[2]))))
