"""A census of 10,000 and 100,000 domains behind a loopback proxy, each with a kill. CENSUS_DOMAINS sets the larger."""

import asyncio
import contextlib
import multiprocessing
import os
import resource
import signal
from collections import Counter

from stopwatch import timed
from synthetic import FILLER, found

from support.certificates import Authority
from support.lakes import Crawled
from support.processes import BIN, free_port

DOMAINS = int(os.environ.get("CENSUS_DOMAINS", 100_000))
SUFFIX = "co.uk"  # a wildcard certificate needs two labels. No name is looked up, since all go to the proxy.
# Of each hundred domains. The state and failure that each kind must get follow.
KINDS = {"https": 60, "http": 10, "unknown": 19, "reset": 10, "hangs": 1}
OUTCOMES = {
    "https": ("live", None),
    "http": ("live", None),
    "unknown": ("unreachable", "proxy"),
    "reset": ("unreachable", "reset"),
    "hangs": ("unreachable", "timeout"),
}
HEAD = '<meta name="generator" content="WordPress 6.5"><script src="https://www.googletagmanager.com/gtm.js"></script>'
LINKS = "".join(f'<a href="/{number}">page {number}</a>' for number in range(10))
ROBOTS = found(b"text/plain", "User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nDisallow: /wp-admin/\n")


def status(code):
    return b"HTTP/1.1 %d -\r\nContent-Length: 0\r\n\r\n" % code


def domains(count):
    """Half of the unknown ones come in a row, in the middle of the list."""
    kinds = [kind for kind, share in KINDS.items() for _ in range(share)]
    names = [f"{kinds[number * 37 % 100]}-{number}.{SUFFIX}" for number in range(count)]
    in_a_row = [name for name in names if name.startswith("unknown")][::2]
    others = sorted(set(names) - set(in_a_row), key=lambda name: int(name.split("-")[1].split(".")[0]))
    return others[: count // 2] + in_a_row + others[count // 2 :]


class Proxy(asyncio.Protocol):
    def __init__(self, tls, asked):
        self.tls, self.asked, self.host = tls, asked, None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        method, target, _ = data.decode().split(" ", 2)
        url = f"//{target[:-4]}/" if method == "CONNECT" else f"//{self.host}{target}" if self.host else target
        _, _, host, path = url.split("/", 3)
        kind = host.partition("-")[0]
        if not (kind == "https" and method == "CONNECT"):
            self.asked[host] += 1
        if kind == "reset":
            self.transport.abort()
        elif kind == "https" and method == "CONNECT":
            self.host = host
            self.transport.write(status(200))
            self.transport.pause_reading()
            self.upgrade = asyncio.ensure_future(self.start_tls())
        elif kind in ("https", "http") and method == "GET":
            page = found(b"text/html", f"<!doctype html><title>{host}</title>{HEAD}{LINKS}{FILLER}")
            self.send({"": page, "robots.txt": ROBOTS}.get(path, status(404)))
        elif kind != "hangs":
            self.transport.write(status(502))

    def send(self, reply):
        """The first request in a tunnel may come before `start_tls` has returned."""
        if self.host and not self.upgrade.done():
            self.upgrade.add_done_callback(lambda _: self.transport.write(reply))
        else:
            self.transport.write(reply)

    async def start_tls(self):
        with contextlib.suppress(OSError):
            self.transport = await asyncio.get_running_loop().start_tls(
                self.transport, self, self.tls, server_side=True
            )


async def serve(port, tls, pipe):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    asked = Counter()
    await asyncio.get_running_loop().create_server(lambda: Proxy(tls, asked), "127.0.0.1", port, backlog=4096)
    pipe.send("ready")
    while await asyncio.to_thread(pipe.recv):
        pipe.send((len(asked), max(asked.values(), default=0), asked.total()))


@contextlib.contextmanager
def serving(tls):
    """Yields the proxy, and a function that counts the hosts asked, the most requests to one, and all requests."""
    (ours, theirs), port = multiprocessing.Pipe(), free_port()
    server = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(serve(port, tls, theirs)))
    server.start()
    try:
        ours.recv()
        yield f"http://127.0.0.1:{port}", lambda: ours.send(True) or ours.recv()
    finally:
        server.kill()


def take(folder, count, authority):
    lake, listed = Crawled(folder / f"lake-{count}"), domains(count)
    (listing := folder / f"{count}.txt").write_text("\n".join(listed))
    with serving(authority.context(f"*.{SUFFIX}")) as (proxy, counts):
        command = [BIN / "linklake", "census", listing, "--lake", lake.path, "--proxy", proxy, "--timeout", "5"]
        command += ["--ca-bundle", authority.bundle]
        first = timed(*command, allowed=(-signal.SIGKILL,), kill_when=lambda: counts()[2] > 3 * count)
        second = timed(*command)
        _, most, requests = counts()
    rows = lake.sql("select input, state, failure from census")
    assert [name for name, *_ in rows] == listed
    wrong = sum(tuple(outcome) != OUTCOMES[name.partition("-")[0]] for name, *outcome in rows)
    seconds, megabytes = first.seconds + second.seconds, max(first.megabytes, second.megabytes)
    return seconds, (
        f"{count:,} domains: {seconds:.0f} s, {megabytes:.0f} MB; {wrong} wrong rows; "
        f"{requests:,} requests, and at most {most} to a host"
    )


def measure(folder):
    authority = Authority(folder)
    small, line = take(folder, DOMAINS // 10, authority)
    yield line
    large, line = take(folder, DOMAINS, authority)
    yield line
    yield f"  ten times the domains: {large / small:.1f} times the time"
