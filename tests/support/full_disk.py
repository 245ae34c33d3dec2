"""Fails a command's writes with ENOSPC, at the C library's calls, so that it knows nothing of linklake's code."""

import contextlib
import math
import os
import re
import socketserver
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from support.forking import fork_servers

TEMPORARY = re.compile(r"(^|(?<=/))\.([^/]+)\.[0-9a-f]+\.tmp$")
VARYING = re.compile(r"[0-9a-f_]*\d[0-9a-f_-]*")


class Write(NamedTuple):
    process: str  # main or worker
    call: str
    path: str  # within the lake, with * for what differs from run to run


class Failure:
    """This write fails when it has been made `after` times, and for `seconds` so does that call on any file."""

    def __init__(self, write, after, seconds):
        self.write, self.after, self.seconds = write, after, seconds
        self.made, self.since = 0, -math.inf

    def __call__(self, write):
        self.made += write == self.write
        if write == self.write and self.made == self.after + 1:
            self.since = time.monotonic()
            return True
        return write.call == self.write.call and time.monotonic() < self.since + self.seconds

    def __str__(self):
        return f"{' '.join(self.write)}, after {self.after}, for {self.seconds} s"

    @property
    def has_happened(self):
        return self.made > self.after


@contextlib.contextmanager
def preloading():
    """Commands and workers that are forked in this block can be given a `disk`."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, LD_PRELOAD=f"{folder}/full_disk.so"):
        command = ["cc", "-shared", "-fPIC", "-o", os.environ["LD_PRELOAD"], Path(__file__).with_suffix(".c"), "-ldl"]
        subprocess.run(command, check=True, env=os.environ | {"LD_PRELOAD": ""})
        with fork_servers(folder):
            yield


@contextlib.contextmanager
def disk(lake, fails):
    """Yields a command's environment. `fails` is asked about each of its `Write`s."""
    processes = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            process, call, path = self.request.recv(8192).decode().split(" ", 2)
            processes.append(process)
            path = VARYING.sub("*", TEMPORARY.sub(r"\2", os.path.relpath(path, lake)))
            write = Write("main" if process == processes[0] else "worker", call, path)  # which takes the lock first
            with contextlib.suppress(BrokenPipeError):  # the worker was ended meanwhile
                self.request.sendall(b"y" if fails(write) else b"n")

    with tempfile.TemporaryDirectory() as folder, socketserver.UnixStreamServer(f"{folder}/disk", Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield {"FULL_DISK_FOLDER": str(lake), "FULL_DISK_SOCKET": server.server_address}
        finally:
            server.shutdown()
