"""The transport adapter for requests. It overrides only methods that requests documents for subclasses."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict

from linklake.fetch.connection import exchange, use_own_connections
from linklake.fetch.keep_alive import IdleConnections
from linklake.urls.normalize import origin_of, target_of


class PooledRequest(requests.PreparedRequest):
    """A GET request, and the pool that sends it. `prepare` is not called: it would quote the URL again."""

    def __init__(self, url: str, headers: dict[str, str], pool: urllib3.HTTPConnectionPool) -> None:
        super().__init__()
        self.method, self.url, self.headers, self.pool = "GET", url, CaseInsensitiveDict(headers), pool


class Adapter(HTTPAdapter):
    """Sends one request and follows nothing. It reads no cookies, no .netrc and no environment."""

    def __init__(self, max_idle: int, proxy: str | None, tls: ssl.SSLContext) -> None:
        # The manager only makes pools, each of one connection. `idle` decides which of them to keep.
        super().__init__(pool_connections=0, pool_maxsize=1)
        self.idle = IdleConnections[urllib3.HTTPConnectionPool](max_idle)
        self.proxy, self.tls = proxy, tls
        self.manager = self.proxy_manager_for(proxy, proxy_ssl_context=tls) if proxy else self.poolmanager
        use_own_connections(self.manager)

    @contextmanager
    def get(self, url: str, headers: dict[str, str], timeout: float) -> Iterator[urllib3.HTTPResponse]:
        """The response, with its body unread. If the caller reads it all, the connection can be used again."""
        origin = origin_of(url)
        server = "proxy" if self._is_forwarded(url) else origin
        pool = self.idle.take(server) or self.manager.connection_from_url(origin, {"ssl_context": self.tls})
        response = self.send(PooledRequest(url, headers, pool), stream=True, timeout=timeout).raw
        connection = response.connection
        try:
            yield response
        finally:
            response.close()
            response.release_conn()
            if connection and not connection.is_closed:
                self.idle.put(server, pool)

    def close(self) -> None:
        self.idle.close()
        super().close()

    def _is_forwarded(self, url: str) -> bool:
        """One connection to a proxy carries plain HTTP for any host. HTTPS needs a tunnel for each."""
        return bool(self.proxy) and url.startswith("http:")

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return request.pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies. requests would load the CA bundle again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        url: str = request.url
        exchange.target = url if self._is_forwarded(url) else target_of(url)
        return "/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Only `raw` is read. requests would also copy the headers and parse the cookies."""
        response = requests.Response()
        response.raw = resp
        return response
