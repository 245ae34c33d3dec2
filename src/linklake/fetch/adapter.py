"""The transport adapter for requests. It overrides only methods that requests documents for subclasses."""

import ssl
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from linklake.fetch.connection import exchange, use_own_connections
from linklake.urls.normalize import origin_of, target_of

IDLE_CONNECTIONS = 300  # with the default --threads, this stays within the usual 1,024 open files


class Adapter(HTTPAdapter):
    """Sends one request and follows nothing. It reads no cookies, no .netrc and no environment."""

    def __init__(self, per_host: int, proxy: str | None, tls: ssl.SSLContext) -> None:
        super().__init__(pool_connections=max(1, IDLE_CONNECTIONS // per_host), pool_maxsize=per_host)
        self.proxy, self.tls = proxy, tls
        self.manager = self.proxy_manager_for(proxy, proxy_ssl_context=tls) if proxy else self.poolmanager
        use_own_connections(self.manager)

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return self.manager.connection_from_url(origin_of(request.url), {"ssl_context": self.tls})

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies. requests would load the CA bundle again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        url: str = request.url
        exchange.target = url if self.proxy and url.startswith("http:") else target_of(url)
        return "/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Only `raw` is read. requests would also copy the headers and parse the cookies."""
        response = requests.Response()
        response.raw = resp
        return response
