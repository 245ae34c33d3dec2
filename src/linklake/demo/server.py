"""Serves the demo web as a proxy on loopback, so that its hosts need no names looked up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from linklake.demo.sites import Resource, build

NOT_FOUND = Resource(404, {"Content-Type": "text/plain"}, "Not found.")


@contextmanager
def serve(second_edition: bool = False) -> Iterator[str]:
    """Yields the value for --proxy."""
    web = build(second_edition)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, headers, text = web.get(self.path, NOT_FOUND)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(text.encode()))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
