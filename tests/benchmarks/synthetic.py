"""Made-up sites of any size, each on a loopback address of its own, served by a process that logs every request."""

import asyncio
import contextlib
import multiprocessing
import resource
import time
from typing import NamedTuple

from support.processes import free_port

FILLER = "<p>The ferry to the island leaves every hour, and carries bicycles as long as there is room.</p>" * 20


class Host(NamedTuple):
    """A tree of pages. Each also links to the first twenty, as a menu does."""

    pages: int
    fanout: int = 5
    latency: float = 0.0  # with a huge one, it takes connections and never answers
    crawl_delay: int = 0
    outlinks: tuple[tuple[int, int], ...] = ()  # a page's number, and that of the host whose home page it links to
    folders: bool = False  # whether a page's path lies in its parent's, as in /1/7/38/

    def path(self, number):
        if self.folders and number:
            return f"{self.path((number - 1) // self.fanout)}{number}/"
        return f"/{number or ''}"

    def linked_pages(self, number):
        children = range(self.fanout * number + 1, min(self.pages, self.fanout * (number + 1) + 1))
        return [*range(min(number, 20)), *children]

    def linked_hosts(self, number):
        return [host for page, host in self.outlinks if page == number]

    def answer(self, path, port):
        if path == "/robots.txt" and self.crawl_delay:
            return found(b"text/plain", f"User-agent: *\nCrawl-delay: {self.crawl_delay}\n")
        name = path.strip("/").rpartition("/")[2] or "0"
        number = int(name) if name.isdigit() else self.pages
        if number >= self.pages:
            return b"HTTP/1.1 404 -\r\nContent-Length: 0\r\n\r\n"
        links = "".join(f'<a href="{self.path(n)}">page {n}</a>' for n in self.linked_pages(number))
        links += "".join(f'<a href="http://{address(n)}:{port}/">host {n}</a>' for n in self.linked_hosts(number))
        return found(b"text/html", f"<!doctype html><title>Page {number}</title>{links}{FILLER}")


def found(media_type, text):
    body = text.encode()
    return b"HTTP/1.1 200 -\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s" % (media_type, len(body), body)


def address(number):
    return f"127.3.{number // 250}.{number % 250 + 1}"


class Conversation(asyncio.Protocol):
    def __init__(self, number, host, log):
        self.number, self.host, self.log = number, host, log

    def connection_made(self, transport):
        self.transport, self.port = transport, transport.get_extra_info("sockname")[1]

    def data_received(self, data):
        asked = (data.split(b" ")[1].decode(), time.monotonic())
        asyncio.get_running_loop().call_later(self.host.latency, self.reply, *asked)

    def reply(self, path, start):
        self.log.append((self.number, start, time.monotonic()))
        self.transport.write(self.host.answer(path, self.port))


async def serve(hosts, port, pipe):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    loop, log = asyncio.get_running_loop(), []
    for number, host in enumerate(hosts):
        await loop.create_server(lambda n=number, h=host: Conversation(n, h, log), address(number), port)
    pipe.send("ready")
    await asyncio.to_thread(pipe.recv)
    pipe.send(log)


@contextlib.contextmanager
def serving(hosts):
    """Yields the seeds, and a list that afterwards holds each request's host number, start and end."""
    (ours, theirs), port, log = multiprocessing.Pipe(), free_port(), []
    server = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(serve(hosts, port, theirs)))
    server.start()
    theirs.close()
    try:
        ours.recv()
        yield [f"http://{address(number)}:{port}/" for number in range(len(hosts))], log
        ours.send("stop")
        log += ours.recv()
    finally:
        server.kill()
