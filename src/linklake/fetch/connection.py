"""The transport under requests, with what a crawler needs added.

That is one deadline for a whole request, a check of the address before connecting, the URL sent exactly as
it was linked, and a browser's tolerance for odd response heads.
"""

import http.client
import io
import re
import socket
import ssl
import threading
import time
from typing import Any
from weakref import WeakValueDictionary

import requests
import urllib3
from requests.adapters import HTTPAdapter

from linklake.urls.addresses import PrivateAddress, is_private
from linklake.urls.normalize import origin_of, target_of

MAX_HEAD_BYTES = 256 * 1024
IDLE_CONNECTIONS = 300  # with the default --threads, this stays within the usual 1,024 open files
HEADER_LINE = re.compile(r"([!-9;-~]+)[ \t]*:(.*)", re.S)


class Exchange(threading.local):
    """The request under way on this thread. urllib3 has no other way to hand this to a connection."""

    deadline: float
    target: str
    guarded: bool

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left


exchange = Exchange()


class DeadlineReader(io.RawIOBase):
    """A socket's timeout starts anew with each read, so a server that drips bytes would never reach it."""

    def __init__(self, sock: socket.socket, stream: io.RawIOBase) -> None:
        self.sock, self.stream = sock, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self.sock.settimeout(exchange.seconds_left())
        return self.stream.readinto(buffer)

    def close(self) -> None:
        self.stream.close()
        super().close()


class Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(DeadlineReader(sock, self.fp.detach()))

    def begin(self) -> None:
        """Read the head. http.client's own stops at 103, at the 101st header and at a malformed line."""
        self.status = 100
        while self.status < 200:  # RFC 9110, 15.2: any number of interim answers may come first
            version, self.status, self.reason = self._read_status()  # type: ignore[attr-defined]
            fields = self._read_fields()
        self.headers = self.msg = http.client.HTTPMessage()
        for name, value in fields:
            self.headers.set_raw(name, value)
        named = {name.lower(): value.lower() for name, value in fields}
        self.code, self.version = self.status, 11 if version == "HTTP/1.1" else 10
        self.chunked, self.chunk_left = named.get("transfer-encoding", "").endswith("chunked"), None
        length = re.match(r"[0-9]{1,18}", named.get("content-length", ""))
        self.length = int(length[0]) if length and not self.chunked else None
        if self.status in (204, 304):
            self.chunked, self.length = False, 0
        unframed = self.length is None and not self.chunked
        self.will_close = unframed or self.version == 10 or "close" in named.get("connection", "")

    def _read_fields(self) -> list[tuple[str, str]]:
        fields: list[tuple[str, str]] = []
        room = MAX_HEAD_BYTES
        while (line := self.fp.readline(room + 1).decode("latin-1")) not in ("\r\n", "\n", ""):
            if (room := room - len(line)) < 0:
                raise http.client.HTTPException(f"the headers pass the limit of {MAX_HEAD_BYTES} bytes")
            if line[0] in " \t" and fields:
                fields[-1] = fields[-1][0], fields[-1][1] + " " + line.strip(" \t\r\n")
            elif match := HEADER_LINE.match(line):
                fields.append((match[1], match[2].strip(" \t\r\n")))
        return fields


class Connection(urllib3.connection.HTTPConnection):
    response_class = Response

    def _new_conn(self) -> socket.socket:
        """Resolve the name once, and connect only to an address that passed the guard."""
        found = socket.getaddrinfo(self._dns_host.strip("[]"), self.port, type=socket.SOCK_STREAM)
        addresses = [str(entry[4][0]) for entry in found]
        if exchange.guarded and (private := next(filter(is_private, addresses), None)):
            raise PrivateAddress(private)
        while True:
            share = exchange.seconds_left() / min(len(addresses), 3)  # a dead first address leaves time for more
            try:
                sock = socket.create_connection((addresses.pop(0), self.port), share)
            except OSError:
                if not addresses:
                    raise
            else:
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.settimeout(exchange.seconds_left())
                return sock

    def putrequest(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        # urllib3 has quoted `url` again, which turns /100%/a%20b into /100%25/a%2520b.
        super().putrequest(method, exchange.target, *args, **kwargs)


class TlsConnection(Connection, urllib3.connection.HTTPSConnection):
    pass


class Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = Connection


class TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = TlsConnection


class Adapter(HTTPAdapter):
    """Sends one request and follows nothing. It reads no cookies, no .netrc and no environment."""

    def __init__(self, per_host: int, proxy: str | None, tls: ssl.SSLContext) -> None:
        super().__init__(pool_connections=max(1, IDLE_CONNECTIONS // per_host), pool_maxsize=per_host)
        self.proxy = proxy
        self.manager = self.proxy_manager_for(proxy, proxy_ssl_context=tls) if proxy else self.poolmanager
        self.manager.pool_classes_by_scheme = {"http": Pool, "https": TlsPool}
        self.manager.connection_pool_kw["ssl_context"] = tls
        self._pools: WeakValueDictionary[str, urllib3.HTTPConnectionPool] = WeakValueDictionary()

    def get_connection_with_tls_context(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        """Asking the manager costs a tenth of a request. It still owns the pools, and drops the oldest."""
        if not (pool := self._pools.get(origin := origin_of(request.url))):
            pool = self._pools[origin] = self.manager.connection_from_url(origin)
        return pool

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """The shared TLS context verifies. requests would load the CA bundle again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        url: str = request.url
        exchange.target = url if self.proxy and url.startswith("http:") else target_of(url)
        return "/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        response = requests.Response.__new__(requests.Response)  # its constructor makes a cookie jar
        response.raw = resp
        return response
