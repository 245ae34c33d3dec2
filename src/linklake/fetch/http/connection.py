"""The connection under requests, with what a crawler needs added.

That is one deadline for a whole request, a check of the address before connecting, the URL sent exactly as
it was linked, and a browser's tolerance for odd response heads.

This file alone uses private or undocumented names of urllib3 and http.client, where they have no public hook:

- `_new_conn`, `_dns_host`: the only step between resolving a name and connecting, and the name with its final dot.
- `pool_classes_by_scheme`, `ConnectionCls`: the only way to have a pool manager use another connection class.
- `_read_status`, and the attributes that `begin` sets: http.client has no setting for how it reads a head.

So pyproject.toml allows only tested minor versions of urllib3. Run tests/fetch before allowing another.
"""

import http.client
import io
import re
import socket
import threading
import time
from typing import Any

import urllib3

from linklake.fetch.http.names import Names
from linklake.fetch.http.peer import Peer
from linklake.urls.addresses import PrivateAddress, is_private

MAX_HEAD_BYTES = 256 * 1024
HEADER_LINE = re.compile(r"([!-9;-~]+)[ \t]*:(.*)", re.S)


class Exchange(threading.local):
    """The request under way on this thread. urllib3 has no other way to hand this to a connection."""

    deadline: float
    target: str
    guarded: bool
    names: Names
    peer: Peer  # which the connection hands back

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
    peer = Peer()

    def _new_conn(self) -> socket.socket:
        """Connect only to an address that passed the guard."""
        addresses = list(exchange.names.addresses(self._dns_host))
        if exchange.guarded and (private := next(filter(is_private, addresses), None)):
            raise PrivateAddress(private)
        ipv6 = any(":" in address for address in addresses)
        while True:
            share = exchange.seconds_left() / min(len(addresses), 3)  # a dead first address leaves time for more
            try:
                sock = socket.create_connection((address := addresses.pop(0), self.port), share)
            except OSError:
                if not addresses:
                    exchange.names.forget(self._dns_host)
                    raise
            else:
                exchange.names.prefer(self._dns_host, address)
                exchange.peer = self.peer = Peer(address, ipv6)
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.settimeout(exchange.seconds_left())
                return sock

    def putrequest(self, method: str, url: str, *args: Any, **kwargs: Any) -> None:
        exchange.peer = self.peer
        # urllib3 has quoted `url` again, which turns /100%/a%20b into /100%25/a%2520b.
        super().putrequest(method, exchange.target, *args, **kwargs)


class TlsConnection(Connection, urllib3.connection.HTTPSConnection):
    def connect(self) -> None:
        super().connect()
        tls: Any = self.sock
        exchange.peer = self.peer = self.peer.with_certificate(tls.getpeercert(), tls.version())


class Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = Connection


class TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = TlsConnection


def use_own_connections(manager: urllib3.PoolManager) -> None:
    manager.pool_classes_by_scheme = {"http": Pool, "https": TlsPool}
