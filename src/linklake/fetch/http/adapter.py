"""The transport adapter for requests. It overrides only methods that requests documents for subclasses."""

import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict

from linklake.fetch.http.connection import exchange, use_own_connections
from linklake.fetch.http.keep_alive import IdleConnections
from linklake.urls.normalize import origin_of, target_of


class PooledRequest(requests.PreparedRequest):
    """A GET request, and the pool that sends it. `prepare` is not called: it would quote the URL again."""

    def __init__(self, url: str, headers: dict[str, str], pool: urllib3.HTTPConnectionPool) -> None:
        super().__init__()
        self.method, self.url, self.headers, self.pool = "GET", url, CaseInsensitiveDict(headers), pool


class Adapter(HTTPAdapter):
    """Sends one request and follows nothing. It reads no cookies, no .netrc and no environment."""

    def __init__(self, max_idle: int, tls: ssl.SSLContext) -> None:
        # The manager only makes pools, each of one connection. `idle` decides which of them to keep.
        super().__init__(pool_connections=0, pool_maxsize=1)
        self.idle = IdleConnections[urllib3.HTTPConnectionPool](max_idle)
        self.tls, self._lock = tls, threading.Lock()

    @contextmanager
    def get(
        self, url: str, headers: dict[str, str], timeout: float, proxy: str | None
    ) -> Iterator[urllib3.HTTPResponse]:
        """The response, with its body unread. If the caller reads it all, the connection can be used again."""
        origin = origin_of(url)
        # One connection to a proxy carries plain HTTP for any host. HTTPS needs a tunnel for each.
        forwarded = proxy is not None and url.startswith("http:")
        server = "proxy" if forwarded else origin
        pool = self.idle.take(server) or self._manager(proxy).connection_from_url(origin, {"ssl_context": self.tls})
        exchange.target = url if forwarded else target_of(url)
        response = self.send(PooledRequest(url, headers, pool), stream=True, timeout=timeout).raw
        connection = response.connection
        try:
            yield response
        finally:
            response.close()
            response.release_conn()
            if headers.get("Connection") == "close":  # whatever the server says (RFC 9112, 9.6)
                pool.close()
            elif connection and not connection.is_closed:
                self.idle.put(server, pool)

    def close(self) -> None:
        self.idle.close()
        super().close()

    def _manager(self, proxy: str | None) -> urllib3.PoolManager:
        with self._lock:
            manager: urllib3.PoolManager = self.poolmanager
            if proxy:
                manager = self.proxy_manager_for(proxy, proxy_ssl_context=self.tls)
            use_own_connections(manager)
            return manager

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return request.pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies. requests would load the CA bundle again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        """The connection sends `exchange.target` instead."""
        return "/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Only `raw` is read. requests would also copy the headers and parse the cookies."""
        response = requests.Response()
        response.raw = resp
        return response
