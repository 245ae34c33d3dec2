"""The server for runs without PREFECT_API_URL. It lasts as long as this process.

Prefect's own temporary server is off under a user's profile, migrates the user's database, survives a kill -9, and
prints tracebacks at exit.
"""

import atexit
import socket
import subprocess
import threading
import time
from contextlib import suppress

from linklake.workers.pool import end_child, start_child

STARTUP_SECONDS = 180  # for a machine that is very busy


class EmbeddedServer:
    def __init__(self) -> None:
        self.url: str | None = None
        self._port = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def start(self) -> str:
        """Start it, unless it runs. Returns its address before it answers."""
        with self._starting:
            if not (self.url and self._is_alive()):
                with socket.create_server(("127.0.0.1", 0)) as probe:
                    self._port = probe.getsockname()[1]
                module = "linklake.runtime.server.process"
                self._process = start_child(module, str(self._port), stderr=subprocess.DEVNULL)
                atexit.register(end_child, self._process)
                self.url = f"http://127.0.0.1:{self._port}/api"
            return self.url

    def wait(self) -> None:
        """Until it listens, has died or is overdue."""
        deadline = time.monotonic() + STARTUP_SECONDS
        while self._is_alive() and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return
            time.sleep(0.05)

    def _is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None


embedded = EmbeddedServer()
