"""The program behind the embedded Prefect server. It prints its port, and ends when its parent does."""

import os
import socket
import sys
import threading
import time

safe_to_kill = threading.Event()


def follow_parent() -> None:
    sys.stdin.buffer.read()
    safe_to_kill.wait()
    os._exit(0)


def main() -> None:
    # Listening at once lets the parent's first request wait in line while we start.
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    safe_to_kill.set()
    threading.Thread(target=follow_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(ephemeral=True, final=True), log_level="error", lifespan="on"))

    def watch_startup() -> None:
        while not server.started:
            time.sleep(0.05)
        safe_to_kill.set()

    safe_to_kill.clear()  # a migration that is cut short could spoil the user's Prefect database
    threading.Thread(target=watch_startup, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    main()
