"""Starts programs by forking a server that has their libraries imported, which saves seconds each time.

They are real processes, with their own id, streams, folder, environment and signals. A program whose environment
changes something that is read at start, such as PYTHONPATH or PREFECT_API_URL, gets a fresh Python.
"""

import contextlib
import os
import shlex
import signal
import socket
import subprocess
import sys
from functools import cached_property
from pathlib import Path
from unittest import mock

from linklake.workers import pool

HERE = Path(__file__).parent
OPTIONS = {"stdin", "stdout", "stderr", "text", "encoding", "cwd", "env", "process_group"}  # those that a fork honours


@contextlib.contextmanager
def fork_servers(folder):
    """One for commands, and one for linklake's workers, which must not have numpy."""
    os.environ["FORK_SERVERS"] = str(folder)
    with contextlib.ExitStack() as stack:
        for kind, settings in [("commands", {}), ("workers", pool.ENVIRONMENT | pool.MALLOC)]:
            with socket.create_server(f"{folder}/{kind}", family=socket.AF_UNIX) as listener:
                command = [sys.executable, HERE / "fork_server.py", kind, str(listener.fileno())]
                options = {"stdin": subprocess.PIPE, "pass_fds": [listener.fileno()], "process_group": 0}
                stack.enter_context(subprocess.Popen(command, env=os.environ | settings, **options))
        yield


def can_fork(options):
    return "FORK_SERVERS" in os.environ and options.keys() <= OPTIONS


def client(kind):
    return [sys.executable, "-IS", str(HERE / "fork_client.py"), f"{os.environ['FORK_SERVERS']}/{kind}"]


def shell_function(script):
    """Defines a command for bash that has the script's name, and forks it and its workers."""
    return f'{script.name}() {{ FORK_WORKERS=1 {shlex.join([*client("commands"), "-", str(script)])} "$@"; }}\n'


class Forked:
    """Like a `Popen`. The client gives the streams and the exit status; the id and signals are the fork's."""

    def __init__(self, kind, command, **options):
        reader, writer = os.pipe()
        self._pid_pipe = os.fdopen(reader, "rb")
        self._client = subprocess.Popen([*client(kind), str(writer), *command], pass_fds=[writer], **options)
        os.close(writer)

    @cached_property
    def pid(self):
        with self._pid_pipe:
            return int(self._pid_pipe.readline())

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __getattr__(self, name):
        return getattr(self._client, name)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._client.__exit__(*error)


def fork_child(module, *arguments, start_child=pool.start_child, **options):
    if module != "linklake.workers.process" or not can_fork(options):
        return start_child(module, *arguments, **options)
    options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "process_group": 0}
    options["env"] = pool.ENVIRONMENT | dict(os.environ)
    return Forked("workers", ["-m", module, *arguments], **options)


def forked_workers():
    """While this patch is on, linklake's workers are forks, and so no descendants of the crawl."""
    return mock.patch.object(pool, "start_child", fork_child)
