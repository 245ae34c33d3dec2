"""Connections are used again, however many hosts take turns."""

import asyncio
import io
import random
import resource
import ssl
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
import trustme

from linklake.credentials import Credentials
from linklake.fetch.http import keep_alive
from linklake.fetch.http.access import Access
from linklake.fetch.http.client import Client, HttpRequest
from linklake.fetch.http.keep_alive import MAX_IDLE, IdleConnections, make_room
from linklake.settings import Settings


class CountingServer:
    """A web server and a proxy in one, which counts the connections that it accepts."""

    def __init__(self):
        self.connections, self.tls, self.together = 0, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), asyncio.Barrier(8)

    async def listen(self, hosts):
        self.listener = await asyncio.start_server(self.serve, hosts, 0)
        return ["http://{}:{}/".format(*sock.getsockname()) for sock in self.listener.sockets]

    async def serve(self, reader, writer):
        self.connections += 1
        with closing(writer), suppress(asyncio.IncompleteReadError, OSError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                if head.startswith(b"CONNECT"):
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    await writer.start_tls(self.tls)
                    continue
                if b"/together" in head:
                    await self.together.wait()
                extra = b"Connection: close\r\n" if b"/close" in head else b""
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n" + extra + b"\r\nok")

    async def stop(self):
        self.listener.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})


@pytest.fixture
def server():
    server, loop = CountingServer(), asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result(30)

    server.start = lambda count: run(server.listen([f"127.8.{n // 250}.{n % 250 + 1}" for n in range(count)]))
    yield server
    run(server.stop())  # this waits until the client has closed every connection
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def fetch_all(urls, proxy=None, room=None, threads=1, headers=None, **settings):
    settings = Settings(allow_private=True, **settings)
    with closing(Client(settings, Access.for_seeds([], settings, Credentials(proxy=proxy)))) as client:
        client.adapter.idle.room = room or client.adapter.idle.room
        with ThreadPoolExecutor(threads) as pool:
            replies = list(pool.map(client.get, [HttpRequest(url, 99, lambda _: True, headers or {}) for url in urls]))
    assert {(reply.body, reply.error) for reply in replies} == {(b"ok", None)}


def test_each_of_hundreds_of_hosts_is_connected_to_once(server):
    make_room(0)  # the server's sockets are in this process too
    fetch_all(server.start(400) * 2)
    assert server.connections == 400


def test_with_more_hosts_than_room_as_many_as_fit_keep_their_connection(server):
    fetch_all(server.start(30) * 4, room=20)
    assert server.connections == 30 + 3 * 10


def test_a_connection_that_the_server_ended_takes_no_room(server):
    first, second = server.start(2)
    fetch_all([first + "close", second, second], room=1)
    assert server.connections == 2


def test_a_connection_that_we_asked_to_end_is_not_kept_whatever_the_server_says(server):
    fetch_all(server.start(1) * 3, headers={"Connection": "close"})
    assert server.connections == 3


def test_hosts_share_the_connections_to_a_proxy(server):
    fetch_all([f"http://h{n}.test/together" for n in range(80)], server.start(1)[0], threads=8)
    assert server.connections == 8


def test_tunnels_through_a_proxy_are_kept(server, tmp_path):
    authority, bundle = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(bundle)
    authority.issue_cert("*.a.test").configure_cert(server.tls)
    fetch_all([f"https://h{n}.a.test/" for n in range(6)] * 3, server.start(1)[0], room=4, ca_bundle=bundle)
    assert server.connections == 6 + 2 * 2


class Connection:
    closed = False

    def close(self):
        self.closed = True


def reuses(idle, hosts, in_flight=1):
    """Visit the hosts in this order, and count the visits that found a connection."""
    count, busy = 0, deque()
    for host in hosts:
        connection = idle.take(host)
        assert not (connection and connection.closed)
        count += bool(connection)
        busy.append((host, connection or Connection()))
        if len(busy) == in_flight:
            idle.put(*busy.popleft())
    return count


@pytest.mark.parametrize("in_flight", [1, 50, 500])
@pytest.mark.parametrize("hosts", [1100, 3000, 10_000])
def test_hosts_that_take_turns_in_a_loose_order_use_most_of_the_room(hosts, in_flight):
    jitter = random.Random(0)
    turns = sorted(range(5 * hosts), key=lambda turn: turn + jitter.uniform(0, 50))
    assert reuses(IdleConnections(1000), [turn % hosts for turn in turns], in_flight) >= 0.9 * 4 * 1000


def test_finished_hosts_give_up_their_places():
    idle = IdleConnections(100)
    reuses(idle, range(1000))
    assert reuses(idle, [*range(1000, 1100)] * 5) == 3 * 100


def test_no_more_connections_stay_open_than_there_is_room_for():
    idle, connections = IdleConnections(5), [Connection() for _ in range(50)]
    for number, connection in enumerate(connections[1:]):
        idle.put(number % 7, connection)
    assert sum(not connection.closed for connection in connections[1:]) == 5
    idle.close()
    idle.put(0, connections[0])
    assert all(connection.closed for connection in connections)


@pytest.mark.parametrize(
    ("soft", "hard", "room"), [(256, 1024, (512, 312)), (1024, 4096, (512, 3384)), (256, 256, (150, 21))]
)
def test_the_room_follows_the_limit_on_open_files(soft, hard, room):
    program = (
        f"from resource import *; setrlimit(RLIMIT_NOFILE, ({soft}, {hard}));"
        "from linklake.fetch.http.keep_alive import make_room; print(make_room(512), getrlimit(RLIMIT_NOFILE)[0])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{room} {hard}\n"


@pytest.mark.parametrize(("allowed", "rooms"), [(0, [312]), (5000, range(3000, 4289)), (10**6, [MAX_IDLE])])
def test_a_refusal_to_raise_the_limit_leaves_less_room(monkeypatch, allowed, rooms):
    def setrlimit(_, limits):
        if limits[0] > allowed:
            raise ValueError("not allowed")

    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", setrlimit)
    assert make_room(512)[1] in rooms


def test_a_connection_that_has_long_been_idle_is_closed_though_there_is_room(monkeypatch):
    idle, connections = IdleConnections(10), {name: io.BytesIO() for name in "abc"}
    for now, name in zip((0, 20, 40), connections, strict=True):
        monkeypatch.setattr(keep_alive, "time", SimpleNamespace(monotonic=lambda now=now: now))
        idle.put(name, connections[name])
    assert [each.closed for each in connections.values()] == [True, False, False]
    assert [idle.take(name) for name in connections] == [None, connections["b"], connections["c"]]
