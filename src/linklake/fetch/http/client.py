"""One GET request, and its reply as a plain record. A failure of the web is a reply too."""

import hashlib
import http.client
import re
import socket
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import quote

import urllib3

from linklake.credentials import without_password
from linklake.fetch.http.access import Access
from linklake.fetch.http.adapter import Adapter
from linklake.fetch.http.certificates import tls_context
from linklake.fetch.http.connection import exchange
from linklake.fetch.http.keep_alive import make_room
from linklake.fetch.http.names import Names
from linklake.fetch.http.peer import Peer
from linklake.parse.directives import join_lines
from linklake.parse.html import is_html
from linklake.parse.media_types import content_type
from linklake.settings import Settings
from linklake.urls.addresses import PrivateAddress, is_private
from linklake.urls.normalize import host_of

REDIRECTS = (301, 302, 303, 307, 308)
LOGIN = re.compile(r"^((?:[a-z]+:)?[/\\]{2,})[^/\\?#]*@", re.I)  # an @ anywhere else is part of the URL
NO_PROXY = " (the proxy cannot be reached)"  # views/_failure.sql looks for these words
CHUNK = 256 * 1024
DRAIN = 32 * 1024  # an unwanted body this short is cheaper to read than a new connection
# ValueError: urllib3 and the idna codec refuse some hosts that URLs allow, such as a 64-character label.
WEB_ERRORS = (OSError, http.client.HTTPException, urllib3.exceptions.HTTPError, ValueError)


def any_body(media_type: str) -> bool:
    return True


def no_body(media_type: str) -> bool:
    return False


@dataclass(slots=True)
class HttpRequest:
    """It is pickled on its way to a fetcher, with its functions."""

    url: str
    max_size: int
    wanted: Callable[[str], bool] = any_body  # whether to download a body of this media type
    headers: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None  # instead of --timeout
    higher_limit: Callable[[bytes], int] | None = None  # asked with the start of a body that passes `max_size`
    initiator: str | None = None  # for a script's request, the root URL of its origin; empty if that is opaque


@dataclass(slots=True)
class Reply:
    fetched_at: float = 0.0
    elapsed_ms: float = 0.0
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case, values as Latin-1
    cookies: list[str] = field(default_factory=list)
    cookie_names: list[str] | None = None  # under --census
    peer: Peer = Peer()  # noqa: RUF009 - a tuple
    body: bytes | None = None  # None: not downloaded
    truncated: bool = False
    error: str | None = None
    transient: bool = False  # another try may go better
    private: bool = False  # the guard stopped it, and nothing was sent
    attempts: int = 1
    status_with_cookies: int | None = None  # as in `pages`
    missing_page: dict[str, str] | None = None  # under --soft-404, the site's answer for a made-up URL
    site_opt_outs: list[str] = field(default_factory=list)  # what robots.txt and tdmrep.json say of its use
    rendered: str | None = None  # the page after its scripts ran
    script_errors: list[str] | None = None  # as in `pages`
    size: int | None = None  # of a body that was downloaded, but is not at hand
    reused: bool = False  # nothing was sent, and a parser reads the rest from the lake: the body too, unless it is None

    @property
    def media_type(self) -> str:
        return content_type(self.headers.get("content-type", "")).media_type

    @property
    def is_whole_page(self) -> bool:
        is_fetched = self.status == 200 and not (self.error or self.reused)
        return is_fetched and self.body is not None and is_html(self.media_type, self.body)

    def content_hash(self) -> str | None:
        """An app serves one body for all its pages, so what its scripts make of it has to count too."""
        return None if self.body is None else hashlib.sha256(self.body + (self.rendered or "").encode()).hexdigest()

    @property
    def location(self) -> str | None:
        """Where a redirect points. As in browsers, bytes above ASCII are percent-encoded as they came."""
        if self.status not in REDIRECTS or "location" not in self.headers:
            return None
        return quote(self.headers["location"], safe=bytes(range(128)), encoding="latin-1")


class Client:
    """Safe to share between threads, of which `max_in_flight` may call it at once."""

    def __init__(self, settings: Settings, access: Access):
        self.timeout, self.access, self.names = settings.timeout, access, Names()
        self.max_in_flight, max_idle = make_room(settings.threads)
        self.adapter = Adapter(max_idle, tls_context(access.authorities))
        self.headers = {
            "User-Agent": settings.user_agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": urllib3.make_headers(accept_encoding=True)["accept-encoding"],
        } | ({"From": settings.contact} if settings.contact else {})

    def get(self, request: HttpRequest) -> Reply:
        reply, started = Reply(fetched_at=time.time()), time.monotonic()
        exchange.deadline, exchange.names = started + (request.timeout or self.timeout), self.names
        exchange.peer = Peer()
        proxy, guarded = self.access.proxies.for_url(request.url), self.access.guard.applies_to(request.url)
        exchange.guarded = guarded and not proxy  # the proxy itself may be private
        try:
            # A proxy resolves names itself, so only an address written in the URL can be checked.
            if guarded and proxy and is_private(host := host_of(request.url)):
                raise PrivateAddress(host)
            with self.adapter.get(request.url, self._headers_for(request), self.timeout, proxy) as response:
                self._read(response, request, reply)
        except PrivateAddress as refusal:
            reply.private, reply.error = True, f"{refusal} is a private address"
        except WEB_ERRORS as error:
            self._explain(error, reply, proxy)
        reply.peer = exchange.peer.behind_proxy(request.url) if proxy else exchange.peer
        reply.elapsed_ms = (time.monotonic() - started) * 1000
        return reply

    def close(self) -> None:
        self.adapter.close()

    def _headers_for(self, request: HttpRequest) -> dict[str, str]:
        secret = self.access.secret_headers(request.url, request.initiator)
        headers = self.headers | request.headers | secret
        if "Cookie" in request.headers and "Cookie" in secret:
            headers["Cookie"] += "; " + request.headers["Cookie"]
        return headers

    def _read(self, response: urllib3.HTTPResponse, request: HttpRequest, reply: Reply) -> None:
        reply.status = response.status
        reply.transient = response.status in (408, 429) or 500 <= response.status < 600
        reply.headers = {name.lower(): value for name, value in response.headers.itermerged()}
        if reply.headers.pop("set-cookie", None):
            reply.cookies = response.headers.getlist("set-cookie")
        if "x-robots-tag" in reply.headers:
            reply.headers["x-robots-tag"] = join_lines(response.headers.getlist("x-robots-tag"))
        if "location" in reply.headers:
            reply.headers["location"] = LOGIN.sub(r"\1", response.headers.getlist("location")[0])
        if 300 <= response.status < 400 or not request.wanted(reply.media_type):
            if response.length_remaining is not None and response.length_remaining <= DRAIN:
                _drain(response)
            return
        _drop_unknown_codings(response)
        chunks, size, limit = [], 0, request.max_size
        try:
            # read1 hands over each piece as it comes, so what arrived before a failure is kept.
            while size <= limit and (chunk := response.read1(CHUNK, decode_content=True)):
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit == request.max_size and request.higher_limit:
                    limit = max(limit, request.higher_limit(b"".join(chunks)[:CHUNK]))
        finally:
            reply.body = b"".join(chunks)[:limit]
        if size > limit:
            reply.truncated, reply.error = (
                True,
                f"too large: cut at the size limit of {limit} bytes",
            )

    def _explain(self, error: BaseException, reply: Reply, proxy: str | None) -> None:
        causes = [error]
        while cause := _cause_of(causes[-1]):
            causes.append(cause)
        root, answered = causes[-1], reply.status is not None
        reply.truncated = answered
        if any(isinstance(cause, TimeoutError) for cause in causes):
            reply.error, reply.transient = f"timeout: not done within {self.timeout:g} s", not answered
        elif isinstance(root, ssl.SSLCertVerificationError):
            reply.error = f"tls: bad certificate: {root.verify_message}"
        elif isinstance(root, socket.gaierror):
            reply.error, reply.transient = f"dns: {root.strerror}", True
        elif isinstance(error, urllib3.exceptions.DecodeError):
            reply.error = f"encoding: the body is not valid {reply.headers.get('content-encoding')}"
        else:
            kind = "incomplete" if answered else "tls" if isinstance(root, ssl.SSLError) else "connection"
            reply.error = f"{kind}: {without_password(str(getattr(root, 'strerror', None) or root))[:200]}"
            reply.transient = not isinstance(root, ValueError)
        if proxy and not exchange.peer.address:
            reply.error += NO_PROXY


def _cause_of(error: BaseException) -> BaseException | None:
    """Behind a proxy, urllib3 keeps a TLS error only as an argument."""
    return (
        error.__cause__ or error.__context__ or next((each for each in error.args if isinstance(each, OSError)), None)
    )


def _drop_unknown_codings(response: urllib3.HTTPResponse) -> None:
    """Names such as `identity` and `UTF-8` change nothing. In a list, urllib3 would take them for deflate."""
    if header := response.headers.get("content-encoding"):
        codings = map(str.strip, header.lower().split(","))
        response.headers["content-encoding"] = ", ".join(name for name in codings if name in response.CONTENT_DECODERS)


def _drain(response: urllib3.HTTPResponse) -> None:
    """Read a short, unwanted body, if it comes at once, so that the connection can be used again."""
    exchange.deadline = min(exchange.deadline, time.monotonic() + 0.2)
    try:
        response.read(decode_content=False)
    except WEB_ERRORS:
        response.close()
