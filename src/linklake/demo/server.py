"""Serves the demo web as a proxy on loopback, so that its hosts need no names looked up."""

import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from linklake.demo.sites import Resource

NOT_FOUND = Resource(404, {"Content-Type": "text/plain"}, "Not found.")
NO_SUCH_HOST = Resource(502, {"Content-Type": "text/plain"}, "No such host.")


@dataclass
class Web:
    """A URL that is not in `urls` gets its host's answer, or else the default."""

    urls: dict[str, Resource]
    hosts: dict[str, Resource] = field(default_factory=dict)
    default: Resource = NOT_FOUND
    tls: dict[str, ssl.SSLContext] = field(default_factory=dict)  # by host


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # a census connects to many hosts at once
    web: Web


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        web = self.server.web
        url = f"https://{self.headers['Host']}{self.path}" if isinstance(self.request, ssl.SSLSocket) else self.path
        self._send(web.urls.get(url) or web.hosts.get(urlsplit(url).netloc, web.default))

    def do_CONNECT(self) -> None:
        web, host = self.server.web, self.path.rpartition(":")[0]
        if host not in web.tls:
            answer = web.hosts.get(host, NO_SUCH_HOST)
            self._send(answer if answer.status > 500 else NO_SUCH_HOST)
            return
        self.send_response(200)
        self.end_headers()
        # The client hangs up on a bad certificate.
        with suppress(OSError), web.tls[host].wrap_socket(self.request, server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)

    def _send(self, resource: Resource) -> None:
        body = resource.body.encode()
        self.send_response_only(resource.status)
        own = {"Server": self.version_string(), "Date": self.date_time_string(), "Content-Length": str(len(body))}
        for name, value in (own | resource.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serve(web: Web) -> Iterator[str]:
    """Yields the value for --proxy."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.web = web
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
