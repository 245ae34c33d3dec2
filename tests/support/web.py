"""A scripted web on loopback that keeps a log of what it was asked."""

import contextlib
import itertools
import socketserver
import threading
import time
from dataclasses import dataclass, field

HTML = {"Content-Type": "text/html; charset=utf-8"}
addresses = (f"127.7.{n // 250}.{n % 250 + 1}" for n in itertools.count())


@dataclass
class Hit:
    host: str
    path: str
    headers: dict
    start: float
    end: float = 0.0  # just before the reply was sent
    status: int = 0
    body: bytes = b""


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict | list = field(default_factory=lambda: HTML)
    latency: float = 0.0

    def encode(self):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        pairs = self.headers.items() if isinstance(self.headers, dict) else self.headers
        lines = [f"HTTP/1.1 {self.status} -", *(f"{k}: {v}" for k, v in pairs), f"Content-Length: {len(body)}"]
        return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def page(*hrefs, title="t", head="", text="", latency=0.0):
    links = "".join(f'<a href="{href}">to {href}</a>\n' for href in hrefs)
    return Reply(f"<!doctype html><html><head><title>{title}</title>{head}</head><p>{text}</p>{links}", latency=latency)


def redirect(to, status=302, **headers):
    return Reply("", status, {"Location": to} | {name.replace("_", "-"): value for name, value in headers.items()})


def plain(text, status=200, media_type="text/plain"):
    return Reply(text, status, {"Content-Type": media_type})


def in_turn(*replies):
    """Each reply once, and the last one from then on."""
    rest = list(replies)
    return lambda hit: rest.pop(0) if len(rest) > 1 else rest[0]


def raw(*pieces, every=0.0, forever=b""):
    """Send these bytes as they are, `every` seconds apart, then `forever` for 20 s at most, then hang up."""

    def send(hit):
        yield from pieces[:1]
        for piece in itertools.chain(pieces[1:], itertools.repeat(forever) if forever else ()):
            if time.monotonic() > hit.start + 20:
                return
            time.sleep(every)
            yield piece

    return send


class Site:
    """One origin. A route is a Reply, or a function of the Hit that returns one or yields raw bytes."""

    def __init__(self, host, origin, routes):
        self.host, self.origin, self.routes = host, origin, dict(routes)
        self.url = origin + "/"
        self.hits, self.tls = [], None
        self.default = plain("not found", 404)

    def __truediv__(self, path):
        return self.url + path

    def __setitem__(self, path, route):
        self.routes[path] = route

    def robots(self, text):
        self["/robots.txt"] = plain(text)

    def tree(self, pages, fanout=3, latency=0.0):
        """A site of this many pages: / links to /1../3, and so on."""
        for n in range(pages):
            children = [f"/{c}" for c in range(fanout * n + 1, fanout * (n + 1) + 1) if c < pages]
            self[f"/{n or ''}"] = page(*children, "/", title=f"page {n}", text=f"text {n}", latency=latency)
        return self

    @property
    def requested(self):
        return [hit.path for hit in self.hits]

    @property
    def pages_requested(self):
        return [path for path in self.requested if path != "/robots.txt"]

    def gaps(self):
        return gaps(self.hits)


def gaps(hits):
    """From each reply to the next request."""
    ordered = sorted(hits, key=lambda hit: hit.start)
    return [later.start - (earlier.end or earlier.start) for earlier, later in itertools.pairwise(ordered)]


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256
    timeout = 0.2

    def handle_error(self, request, client_address):
        pass  # crawlers hang up, and refuse certificates


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    site = None  # at the other end of a tunnel

    def tunnel(self, site, _):
        self.wfile.write(Reply("", 200 if site.tls else 502).encode())
        if site.tls:
            self.site, self.connection = site, site.tls.wrap_socket(self.request, server_side=True)
            self.rfile, self.wfile = self.connection.makefile("rb"), self.connection.makefile("wb", 0)
            self.handle()

    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def handle(self):
        if self.rfile.peek(1)[:1] == b"\x16":  # a TLS handshake, on a port without TLS
            self.wfile.write(plain("", 400).encode())
            return
        while first := self.rfile.readline().decode("latin-1"):
            lines = iter(lambda: self.rfile.readline().decode("latin-1").strip(), "")
            headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
            method, target, *_ = first.split(" ")
            if method == "CONNECT":
                self.tunnel(*self.server.find(f"https://{target.removesuffix(':443')}/"))
                return
            site, path = (self.site, target) if self.site else self.server.find(target)
            hit = Hit(site.host, path, headers, time.monotonic())
            hit.body = self.rfile.read(int(headers.get("content-length", 0)))
            site.hits.append(hit)
            route = site.routes.get(path, site.default)
            reply = route(hit) if callable(route) else route
            if not isinstance(reply, Reply):
                for piece in reply:
                    self.wfile.write(piece)
                return
            time.sleep(reply.latency)
            hit.status, hit.end = reply.status, time.monotonic()
            self.wfile.write(reply.encode())


class Web:
    """Makes sites: each on an address of its own or, if it has a name, behind `proxy`."""

    def __init__(self):
        self.servers, self.named, self.sites = [], {}, []
        self.unknown = plain("not found", 404)  # the proxy's answer for a name that has no site
        self.proxy = f"http://127.0.0.1:{self._listen('127.0.0.1', self._find_named)}"

    def site(self, routes=(), name=None, host=None, tls=None):
        if name:
            site = Site(name.partition(":")[0], f"http{'s' if tls else ''}://{name}", routes)
            self.named[site.origin if tls else name], site.tls = site, tls
        else:
            host = host or next(addresses)
            port = self._listen(host, lambda target: (site, target), tls)
            site = Site(host, f"http{'s' if tls else ''}://{host}:{port}", routes)
        self.sites.append(site)
        return site

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.socket.shutdown(2)
            server.server_close()

    def _find_named(self, target):
        scheme, _, name, path = target.split("/", 3)
        if scheme == "https:":
            return self.named.get(f"https://{name}") or Site(name, "", {}), "/"
        if name not in self.named:
            self.site(name=name).default = self.unknown
        return self.named[name], "/" + path

    def _listen(self, host, find, tls=None):
        server = Server((host, 0), Handler)
        server.find, server.tls = find, tls
        self.servers.append(server)

        def serve():
            with contextlib.suppress(OSError):
                while True:
                    server.process_request(*server.get_request())

        threading.Thread(target=serve, daemon=True).start()
        return server.server_address[1]
