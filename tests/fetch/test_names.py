"""Look-ups of names, and the choice among their addresses."""

import socket
from types import SimpleNamespace

import pytest

from linklake.credentials import Credentials
from linklake.fetch.http import connection, names
from linklake.fetch.http.access import Access
from linklake.fetch.http.client import Client, HttpRequest
from linklake.settings import Settings
from support.web import raw

DEAD = "127.99.0.1"  # nothing listens there
CLOSING = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


@pytest.fixture
def named(web, monkeypatch):
    """A site that closes each connection, under a name whose addresses the test sets."""
    site = web.site({"/": raw(CLOSING)})
    address, port = site.url.split("/")[2].split(":")
    seen = SimpleNamespace(url=f"http://named.test:{port}/", good=address, addresses=[address], lookups=0, tried=[])
    look_up, connect = socket.getaddrinfo, socket.create_connection

    def getaddrinfo(host, *arguments, **options):
        if host != "named.test":
            return look_up(host, *arguments, **options)
        seen.lookups += 1
        if not seen.addresses:
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [(0, 0, 0, "", (address, 0)) for address in seen.addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket, "create_connection", lambda to, *rest: seen.tried.append(to[0]) or connect(to, *rest))
    return seen


def getter(url, allow_private=True):
    settings = Settings(allow_private=allow_private)
    client = Client(settings, Access.for_seeds([], settings, Credentials()))
    return lambda: client.get(HttpRequest(url, 1_000))


@pytest.mark.parametrize(("keep_seconds", "lookups"), [(3600, 1), (-1, 3)])
def test_a_dead_first_address_is_tried_once(named, monkeypatch, keep_seconds, lookups):
    monkeypatch.setattr(names, "KEEP_SECONDS", keep_seconds)
    named.addresses, get = [DEAD, named.good], getter(named.url)
    assert [get().status for _ in range(3)] == [200] * 3
    assert (named.tried, named.lookups) == ([DEAD] + [named.good] * 3, lookups)


@pytest.mark.parametrize("before", [[], [DEAD]])
def test_a_name_that_led_nowhere_is_looked_up_again(named, before):
    named.addresses, get = before, getter(named.url)
    assert get().transient
    named.addresses = [named.good]
    assert get().status == 200


def test_a_known_name_is_checked_for_private_addresses_each_time(named, monkeypatch):
    get = getter(named.url, allow_private=False)
    assert [get().private for _ in range(3)] == [True] * 3
    assert (named.tried, named.lookups) == ([], 1)
    monkeypatch.setattr(connection, "is_private", lambda address: False)
    assert get().status == 200
